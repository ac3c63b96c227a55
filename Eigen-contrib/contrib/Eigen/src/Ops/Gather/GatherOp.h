// The expression that gather() returns, its shape, and its evaluator for the CPU devices.
#pragma once

#include "../../Lowering/AddedOp.h"
#include "../../Runtime/Errors/Precondition.h"
#include "GatherGeometry.h"

namespace Eigen {
namespace internal {
namespace gpu {
template <typename Source, typename Indices>
class GatherOp;
}

template <typename Source, typename Indices>
struct traits<gpu::GatherOp<Source, Indices>>
    : gpu::AddedOpTraits<Source, gpu::kRankOf<Source> - 1 + gpu::kRankOf<Indices>> {};

template <typename Source, typename Indices>
class gpu::GatherOp : public AddedOp<GatherOp<Source, Indices>> {
 public:
  GatherOp(const Source& source, const Indices& indices, gpu::Index axis, const Place* call)
      : source_(source), indices_(indices), axis_(axis), call_(call) {}

  const Source& source() const { return source_; }
  const Indices& indices() const { return indices_; }
  const Place* call() const { return call_; }

  // Gives the result's shape, or leaves it as it is and fails the check.
  GatherGeometry measure(const Shape<kRankOf<Source>>& source, const Shape<kRankOf<Indices>>& indices,
                         Shape<kRankOf<GatherOp>>& result, ShapeCheck& check) const {
    check.requireAxes(Shape<1>{axis_}, source, "gather");
    if (!check.ok()) return {};
    Shape<kRankOf<GatherOp>> shape{};
    gpu::Index inner = 1;
    gpu::Index extent = 0;
    auto next = shape.begin();
    for (int axis = 0; axis < kRankOf<Source>; ++axis) {
      if (axis == axis_) {
        next = std::copy(indices.begin(), indices.end(), next);
        inner = stridesOf<Source>(source)[axis];
        extent = source[axis];
      } else {
        *next++ = source[axis];
      }
    }
    if (!check.requireValid(shape, "a gather")) return {};
    result = shape;
    return {FastDivisor(inner), FastDivisor(countElements(indices)), extent, countElements(shape)};
  }

 private:
  typename Source::Nested source_;
  typename Indices::Nested indices_;
  gpu::Index axis_;
  const Place* call_;
};

}  // namespace internal

template <typename Source, typename Indices, typename Device>
struct TensorEvaluator<const internal::gpu::GatherOp<Source, Indices>, Device>
    : internal::gpu::AddedOpEvaluator<internal::gpu::GatherOp<Source, Indices>, Device> {
  using Base = typename TensorEvaluator::AddedOpEvaluator;

  // After a bad axis, which is reported, the result is empty.
  TensorEvaluator(const typename Base::XprType& op, const Device& device)
      : source_(op.source(), device), indices_(op.indices(), device), call_(op.call()) {
    namespace gpu = internal::gpu;
    gpu::ShapeCheck check;
    gpu::Shape<gpu::kRankOf<typename Base::XprType>> shape{};
    geometry_ = op.measure(gpu::toShape<gpu::kRankOf<Source>>(source_.dimensions()),
                           gpu::toShape<gpu::kRankOf<Indices>>(indices_.dimensions()), shape, check);
    this->setShape(shape);
    if (!check.ok()) gpu::reportViolation(check.cause());
  }

  bool evalSubExprsIfNeeded(typename Base::EvaluatorPointerType /*output*/) {
    source_.evalSubExprsIfNeeded(nullptr);
    indices_.evalSubExprsIfNeeded(nullptr);
    return true;
  }

  template <typename Done>
  void evalSubExprsIfNeededAsync(typename Base::EvaluatorPointerType /*output*/, Done done) {
    source_.evalSubExprsIfNeededAsync(
        nullptr, [this, done](bool) { indices_.evalSubExprsIfNeededAsync(nullptr, [done](bool) { done(true); }); });
  }

  void cleanup() {
    source_.cleanup();
    indices_.cleanup();
  }

  typename Base::Scalar coeff(typename Base::Index at) const {
    const auto place = geometry_.placeOf(static_cast<internal::gpu::Index>(at));
    const auto index = indices_.coeff(static_cast<typename Indices::Index>(place.pick));
    if (!geometry_.checkIndex(index, call_)) return typename Base::Scalar();
    return source_.coeff(static_cast<typename Base::Index>(geometry_.sourceOf(place, index)));
  }

  TensorOpCost costPerCoeff(bool /*vectorized*/) const {
    return source_.costPerCoeff(false) + indices_.costPerCoeff(false) +
           TensorOpCost(0, 0, 6 * TensorOpCost::MulCost<Eigen::Index>());
  }

 private:
  TensorEvaluator<Source, Device> source_;
  TensorEvaluator<Indices, Device> indices_;
  internal::gpu::GatherGeometry geometry_{};
  const internal::gpu::Place* call_;
};

}  // namespace Eigen
