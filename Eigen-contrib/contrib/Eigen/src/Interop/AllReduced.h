// The result of a reduction across ranks, as an expression, and its node.
#pragma once

#include <memory>

#include "../Lowering/AddedOp.h"
#include "../Lowering/Translate.h"
#include "../Containers/HostShared.h"
#include "ShardExchange.h"

namespace Eigen {
namespace contrib {

template <typename T, int Rank, int Layout = ColMajor>
class AllReduced;

template <typename Expr>
class Shard;

}  // namespace contrib

namespace internal {

template <typename T, int Rank, int Order>
struct traits<contrib::AllReduced<T, Rank, Order>> : gpu::AddedOpTraits<Tensor<T, Rank, Order>, Rank> {};

namespace gpu {

template <typename T, int Rank>
struct ShardedResult {
  ShardedResult(const GpuDevice& device, gpuComm_t comm) : exchange(device, comm) {}

  ShardExchange exchange;
  bool exchanged = false;
  Shape<Rank> shape{};
  Index step = 1;
  void (*queue_merge)(Queue&, const ShardSlots&, Index step, T* results, Index outputs) = nullptr;
};

}  // namespace gpu
}  // namespace internal

// It owns the partial results of all ranks, and assigning it merges them. So an open group, which holds back the
// exchange, only has to end before that. Copies, and expressions, share it.
template <typename T, int Rank, int Layout>
class contrib::AllReduced : public internal::gpu::AddedOp<AllReduced<T, Rank, Layout>> {
 public:
  // It holds nothing until another is moved into it.
  AllReduced() = default;
  EIGEN_GPU_HOST_DEVICE AllReduced(const AllReduced& other) : AllReduced::AddedOp(), result_(other.result_) {}
  AllReduced(AllReduced&& other) noexcept : result_(std::exchange(other.result_, Result())) {}
  AllReduced& operator=(AllReduced other) noexcept {
    result_ = other.result_;
    return *this;
  }
  ~AllReduced() = default;

 private:
  template <typename Expr>
  friend class Shard;
  friend struct internal::gpu::Node<AllReduced>;

  using Result = internal::gpu::HostShared<internal::gpu::ShardedResult<T, Rank>>;
  Result result_;
};

template <typename T, int Rank, int Order, typename Device>
struct TensorEvaluator<const contrib::AllReduced<T, Rank, Order>, Device> {
  static_assert(internal::gpu::kNever<Device>, "Assign an AllReduced to a tensor on its GpuDevice, and read that.");
};

namespace internal::gpu {

template <typename T, int Rank, int Order>
struct Node<contrib::AllReduced<T, Rank, Order>> : ComputedNode<contrib::AllReduced<T, Rank, Order>> {
  Node(const contrib::AllReduced<T, Rank, Order>& expr, Verdict& verdict) : result(expr.result_.get()) {
    if (!verdict.require(result != nullptr, "an empty AllReduced is read: it was never set, or has been moved from")) {
      return;
    }
    if (!result->exchanged) verdict.abandon();
    verdict.require(result->exchange.isOn(verdict.device().stream()),
                    "an AllReduced is assigned on another stream than that of its reduction");
    this->shape = result->shape;
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const {
    const ShardSlots& slots = result->exchange.slots();
    check.visit({slots.begin, 1, 1, static_cast<Index>(slots.bytes) * slots.ranks, this->shape}, {Access::Earlier});
  }

  void writeTo(T* output, Queue& queue) const {
    queue.then([&] { return result->exchange.settle(); });
    result->queue_merge(queue, result->exchange.slots(), result->step, output, this->size());
  }

  const ShardedResult<T, Rank>* result;
};

}  // namespace internal::gpu
}  // namespace Eigen
