// The result of a reduction across ranks, as an expression, and its node.
#pragma once

#include <memory>

#include "../Containers/HostShared.h"
#include "../Lowering/AddedOp.h"
#include "../Lowering/Translate.h"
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

template <typename T, int Rank>
struct AllReducedNode;

}  // namespace gpu
}  // namespace internal

/// The result of a reduction across ranks, as an expression. It owns the partial results of all ranks, and assigning it
/// merges them. So an open group, which holds back the exchange, only has to end before that. Copies, and expressions,
/// share it.
/// @ingroup nccl
template <typename T, int Rank, int Layout>
class contrib::AllReduced : public internal::gpu::AddedOp<AllReduced<T, Rank, Layout>> {
 public:
  /// It holds nothing until another is moved into it.
  AllReduced() = default;
  /// Shares the result.
  EIGEN_GPU_HOST_DEVICE AllReduced(const AllReduced& other) : AllReduced::AddedOp(), result_(other.result_) {}
  /// Leaves `other` empty.
  AllReduced(AllReduced&& other) noexcept : result_(std::exchange(other.result_, Result())) {}
  /// Shares the result.
  AllReduced& operator=(AllReduced other) noexcept {
    result_ = other.result_;
    return *this;
  }
  ~AllReduced() = default;

 private:
  template <typename Expr>
  friend class Shard;
  friend struct internal::gpu::AllReducedNode<T, Rank>;

  using Result = internal::gpu::HostShared<internal::gpu::ShardedResult<T, Rank>>;
  Result result_;
};

template <typename T, int Rank, int Order, typename Device>
struct TensorEvaluator<const contrib::AllReduced<T, Rank, Order>, Device> {
  static_assert(internal::gpu::kNever<Device>, "Assign an AllReduced to a tensor on its GpuDevice, and read that.");
};

namespace internal::gpu {

template <typename T, int Rank>
struct AllReducedNode : ComputedNode<T> {
  static constexpr bool kAsserts = true;

  template <int Order>
  static const ShardedResult<T, Rank>* resultOf(const contrib::AllReduced<T, Rank, Order>& expr) {
    return expr.result_.get();
  }

  auto operands() const { return referencesTo(exchanged); }
  auto fields() const { return referencesTo(result); }

  void queueInto(T* output, Queue& queue) const {
    queue.then([&] { return result->exchange.settle(); });
    result->queue_merge(queue, result->exchange.slots(), result->step, output, this->size);
  }

  const ShardedResult<T, Rank>* result;
  TensorNode<char, Rank> exchanged;
};

template <typename T, int Rank, int Order>
auto translate(const contrib::AllReduced<T, Rank, Order>& expr, ShapeCheck& check) {
  using Node = AllReducedNode<T, Rank>;
  const auto* result = Node::resultOf(expr);
  if (!check.require(result != nullptr, "an empty AllReduced is read: it was never set, or has been moved from")) {
    return translation(Node{}, Shape<Rank>{});
  }
  if (!result->exchanged) check.abandon();
  check.require(result->exchange.isOn(check.device().stream()),
                "an AllReduced is assigned on another stream than that of its reduction");
  const ShardSlots& slots = result->exchange.slots();
  const TensorNode<char, Rank> exchanged{{slots.begin, static_cast<Index>(slots.bytes) * slots.ranks}, result->shape};
  return translation(Node{{countElements(result->shape)}, result, exchanged}, result->shape);
}

}  // namespace internal::gpu
}  // namespace Eigen
