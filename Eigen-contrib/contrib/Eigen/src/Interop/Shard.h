// One rank's part of a tensor, with the reductions of the whole.
#pragma once

#include "../Ops/Reduce/Statistics.h"
#include "AllReduced.h"

namespace Eigen {
namespace internal::gpu {

enum class ShardReduction { Sum, Mean, Maximum, Minimum, ArgMax, ArgMin, ArgMaxAlong, ArgMinAlong };

// FNV-1a over whole numbers. It must be the same in every process, which std::hash does not promise.
template <typename... Lists>
std::uint64_t signatureOf(const Lists&... lists) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](const auto& list) {
    for (const auto number : list) hash = (hash ^ static_cast<std::uint64_t>(number)) * 0x100000001b3;
  };
  (add(lists), ...);
  return hash;
}

}  // namespace internal::gpu

/// One rank's part of a tensor, with the reductions of the whole. The whole is the shards of all ranks, in the order of
/// their ranks, joined along one axis. Each member queues a local reduction and the exchange of its results, so every
/// rank must call it, with the same axes.
/// @ingroup nccl
template <typename Expr>
class contrib::Shard {
  using T = internal::gpu::ScalarOf<Expr>;
  using Index = internal::gpu::Index;
  using Caller = internal::gpu::Caller;
  using Kind = internal::gpu::ShardReduction;
  static constexpr int kRank = internal::gpu::kRankOf<Expr>;
  static constexpr int kLayout = internal::traits<Expr>::Layout;
  static_assert(kRank > 0, "A shard needs an axis to be joined along; reshape a scalar to one element.");

 public:
  /// `part` is joined with the other ranks' along `axis`. It refers to the tensors in `part`, as any expression does.
  Shard(const GpuDevice& device, internal::gpu::gpuComm_t comm, const TensorBase<Expr, ReadOnlyAccessors>& part,
        Index axis)
      : device_(device), comm_(comm), part_(static_cast<const Expr&>(part)), axis_(axis) {}

  /// The sum over `axes`, which include the sharded one.
  template <typename Axes>
  auto sum(const Axes& axes, Caller caller = Caller()) const {
    return reduceBy<internal::SumReducer<T>>(Kind::Sum, axes, caller);
  }
  /// The mean over them.
  template <typename Axes>
  auto mean(const Axes& axes, Caller caller = Caller()) const {
    return reduceBy<internal::MeanReducer<T>>(Kind::Mean, axes, caller);
  }
  /// The maximum over them.
  template <typename Axes>
  auto maximum(const Axes& axes, Caller caller = Caller()) const {
    return reduceBy<internal::MaxReducer<T, PropagateNaN>>(Kind::Maximum, axes, caller);
  }
  /// The minimum over them.
  template <typename Axes>
  auto minimum(const Axes& axes, Caller caller = Caller()) const {
    return reduceBy<internal::MinReducer<T, PropagateNaN>>(Kind::Minimum, axes, caller);
  }

  /// The sum of all elements.
  auto sum(Caller caller = Caller()) const { return sum(allAxes(), caller); }
  /// Their mean.
  auto mean(Caller caller = Caller()) const { return mean(allAxes(), caller); }
  /// Their maximum.
  auto maximum(Caller caller = Caller()) const { return maximum(allAxes(), caller); }
  /// Their minimum.
  auto minimum(Caller caller = Caller()) const { return minimum(allAxes(), caller); }

  /// The index of the maximum in the whole's storage.
  auto argmax(Caller caller = Caller()) const { return find<true>(Kind::ArgMax, allAxes(), caller); }
  /// That of the minimum.
  auto argmin(Caller caller = Caller()) const { return find<false>(Kind::ArgMin, allAxes(), caller); }
  /// The indices of the maxima along `axis`, which is the sharded one.
  auto argmax(Index axis, Caller caller = Caller()) const {
    return find<true>(Kind::ArgMaxAlong, internal::gpu::Shape<1>{axis}, caller);
  }
  /// Those of the minima.
  auto argmin(Index axis, Caller caller = Caller()) const {
    return find<false>(Kind::ArgMinAlong, internal::gpu::Shape<1>{axis}, caller);
  }

 private:
  using Shape = internal::gpu::Shape<kRank>;

  static Shape allAxes() { return internal::gpu::allAxesOf<Expr>(); }

  template <typename Op, typename Axes>
  auto reduceBy(Kind kind, const Axes& axes, const Caller& caller) const {
    using namespace internal::gpu;
    return reduce<LoweredReducer<Op, Expr>>(kind, toShape<kLengthOf<Axes>>(axes), caller);
  }

  template <bool Largest, std::size_t Axes>
  auto find(Kind kind, const std::array<Index, Axes>& axes, const Caller& caller) const {
    using namespace internal::gpu;
    return reduce<decltype(argExtremeReducer<Largest, std::pair<DenseIndex, T>>())>(kind, axes, caller);
  }

  template <typename Reducer, std::size_t Axes>
  auto reduce(Kind kind, const std::array<Index, Axes>& axes, const Caller& caller) const {
    using namespace internal::gpu;
    const InStatement statement(caller);
    using Accumulator = typename Reducer::Accumulator;
    constexpr int kKept = kRank - static_cast<int>(Axes);
    const auto local = reduced(part_, axes, Unfinished<Reducer>());

    AllReduced<typename Reducer::Result, kKept, kLayout> all;
    all.result_ = HostShared(std::make_shared<ShardedResult<typename Reducer::Result, kKept>>(device_, comm_));
    auto& result = *all.result_.get();
    result.queue_merge = queueShardMerge<Reducer>;

    ShapeCheck check(&device_);
    const Shape shape = translate(part_, check).shape;
    const ReducedShape<Expr, Axes> reduction(shape, axes, check);
    const Index outputs = countElements(reduction.kept);
    check.require(axis_ >= 0 && axis_ < kRank, "a shard of shape ", shape, " is joined along axis ", axis_);
    check.require(std::find(axes.begin(), axes.end(), axis_) != axes.end(), "a reduction over the axes ", axes,
                  " leaves out axis ", axis_, ", along which its shard of shape ", shape, " is joined");
    // Without the size of its result, a rank cannot even tell the others that it has failed.
    if (!check.ok() && kKept > 0 && !reportViolation(check.cause())) return all;

    result.shape = reduction.kept;
    ShardHeader header{};
    if (check.ok()) {
      header = {ShardHeader::Reduced, signature(kind, shape, reduction.reduced),
                countElements(shape) / larger<Index>(outputs, 1), shape[axis_]};
      if (kKept == 0) result.step = stridesOf<Expr>(shape)[axis_];
    }
    const std::size_t bytes = static_cast<std::size_t>(outputs) * sizeof(Accumulator);
    result.exchanged = result.exchange.run(bytes, header, [&](void* slot) {
      if (!check.ok()) return reportViolation(check.cause());
      TensorMap<Tensor<Accumulator, kKept, kLayout>> partials(static_cast<Accumulator*>(slot),
                                                              toDimensions<DenseIndex>(reduction.kept));
      return completes([&] { partials.device(device_) = local; });
    });
    return all;
  }

  std::uint64_t signature(Kind kind, Shape shape, const std::array<bool, kRank>& reduced) const {
    shape[axis_] = -1;
    const int traits[] = {
        static_cast<int>(kind),        kLayout, sizeof(T), NumTraits<T>::IsSigned, NumTraits<T>::IsComplex,
        std::numeric_limits<T>::digits};
    return internal::gpu::signatureOf(traits, shape, reduced);
  }

  GpuDevice device_;
  internal::gpu::gpuComm_t comm_;
  typename Expr::Nested part_;
  Index axis_;
};

}  // namespace Eigen
