// A reduction by one of our own reducers, as an Eigen expression, with its evaluator for the CPU devices.
#pragma once

#include "../../Lowering/AddedOp.h"
#include "../../Primitives/Thread/Reducers.h"
#include "../../Runtime/Errors/Precondition.h"
#include "ReduceGeometry.h"

namespace Eigen {
namespace internal {
namespace gpu {

template <typename Reducer, int Axes, typename Arg>
class ReduceOp;

// What reducing some axes of an operand comes to.
template <typename Arg, int Axes>
struct ReducedShape {
  ReducedShape(const Shape<kRankOf<Arg>>& operand, const Shape<Axes>& axes, ShapeCheck& check)
      : reduced(check.requireAxes(axes, operand, "a reduction")) {
    if (!check.ok()) return;
    for (int axis = 0, count = 0; axis < kRankOf<Arg>; ++axis) {
      if (!reduced[axis]) kept[count++] = operand[axis];
    }
  }

  AxesToReduce<kRankOf<Arg>> axesOf(const Shape<kRankOf<Arg>>& operand) const {
    return {fastestFirst<Arg>(operand), fastestFirst<Arg>(reduced)};
  }

  std::array<bool, kRankOf<Arg>> reduced;
  Shape<kRankOf<Arg> - Axes> kept{};
};

}  // namespace gpu

template <typename Reducer, int Axes, typename Arg>
struct traits<gpu::ReduceOp<Reducer, Axes, Arg>>
    : gpu::AddedOpTraits<Arg, gpu::kRankOf<Arg> - Axes, typename Reducer::Result> {};

template <typename Reducer, int Axes, typename Arg>
class gpu::ReduceOp : public AddedOp<ReduceOp<Reducer, Axes, Arg>> {
  static_assert(Axes <= kRankOf<Arg>, "A reduction cannot have more axes than its operand.");

 public:
  ReduceOp(const Arg& arg, const Shape<Axes>& axes, const Reducer& reducer)
      : arg_(arg), axes_(axes), reducer_(reducer) {}

  const Arg& expression() const { return arg_; }
  const Shape<Axes>& dims() const { return axes_; }
  const Reducer& reducer() const { return reducer_; }

 private:
  typename Arg::Nested arg_;
  Shape<Axes> axes_;
  Reducer reducer_;
};

}  // namespace internal

template <typename Reducer, int Axes, typename Arg, typename Device>
struct TensorEvaluator<const internal::gpu::ReduceOp<Reducer, Axes, Arg>, Device>
    : internal::gpu::UnaryOpEvaluator<internal::gpu::ReduceOp<Reducer, Axes, Arg>, Arg, Device> {
  using Base = typename TensorEvaluator::UnaryOpEvaluator;

  // After bad axes, which are reported, nothing is read.
  TensorEvaluator(const typename Base::XprType& op, const Device& device)
      : Base(op.expression(), device), reducer_(op.reducer()) {
    namespace gpu = internal::gpu;
    gpu::ShapeCheck check;
    const auto operand = gpu::toShape<gpu::kRankOf<Arg>>(this->operand_.dimensions());
    const gpu::ReducedShape<Arg, Axes> result(operand, op.dims(), check);
    this->setShape(result.kept);
    geometry_ = result.axesOf(check.ok() ? operand : decltype(operand){}).merged();
    if (!check.ok()) gpu::reportViolation(check.cause());
  }

  typename Base::Scalar coeff(typename Base::Index output) const {
    const internal::gpu::Index columns = geometry_.shape.columns;
    const internal::gpu::Index start = geometry_.group_start(output / columns) + output % columns;
    return reducer_.finish(reduce(start, 0, count()), {count(), internal::gpu::FastDivisor(columns)});
  }

  TensorOpCost costPerCoeff(bool /*vectorized*/) const {
    return (this->operand_.costPerCoeff(false) + TensorOpCost(0, 0, 10)) * static_cast<double>(count());
  }

 private:
  internal::gpu::Index count() const { return geometry_.shape.segments * geometry_.shape.rows; }

  // By halves, which keeps the chains of roundings short.
  typename Reducer::Accumulator reduce(internal::gpu::Index start, internal::gpu::Index begin,
                                       internal::gpu::Index end) const {
    constexpr internal::gpu::Index kLongestChain = 128;
    if (end - begin > kLongestChain) {
      const internal::gpu::Index middle = begin + (end - begin) / 2;
      auto total = reduce(start, begin, middle);
      reducer_.merge(total, reduce(start, middle, end));
      return total;
    }
    const internal::gpu::ReduceShape& shape = geometry_.shape;
    auto total = reducer_.identity();
    while (begin < end) {
      internal::gpu::Index position = geometry_.segment_start(begin / shape.rows) + begin % shape.rows * shape.columns;
      const internal::gpu::Index stop = std::min(end, (begin / shape.rows + 1) * shape.rows);
      for (; begin < stop; ++begin, position += shape.columns) {
        reducer_.add(total, this->operand_.coeff(static_cast<typename Base::Index>(start + position)), position);
      }
    }
    return total;
  }

  Reducer reducer_;
  decltype(internal::gpu::AxesToReduce<internal::gpu::kRankOf<Arg>>().merged()) geometry_;
};

}  // namespace Eigen
