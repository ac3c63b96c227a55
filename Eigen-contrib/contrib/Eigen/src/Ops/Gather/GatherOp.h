// The expression that gather() and takeAlongAxis() return, and its evaluator for the CPU devices.
#pragma once

#include "../../Lowering/AddedOp.h"
#include "../../Runtime/Errors/Precondition.h"
#include "GatherGeometry.h"

namespace Eigen {
namespace internal {
namespace gpu {
template <typename Source, typename Indices, typename Geometry>
class GatherOp;
}

template <typename Source, typename Indices, typename Geometry>
struct traits<gpu::GatherOp<Source, Indices, Geometry>>
    : gpu::AddedOpTraits<Source, Geometry::rankFor(gpu::kRankOf<Source>, gpu::kRankOf<Indices>)> {};

template <typename Source, typename Indices, typename Geometry>
class gpu::GatherOp : public AddedOp<GatherOp<Source, Indices, Geometry>> {
 public:
  GatherOp(const Source& source, const Indices& indices, gpu::Index axis, const Place* call)
      : source_(source), indices_(indices), axis_(axis), call_(call) {}

  const Source& source() const { return source_; }
  const Indices& indices() const { return indices_; }
  const Place* call() const { return call_; }
  gpu::Index axis() const { return axis_; }

 private:
  typename Source::Nested source_;
  typename Indices::Nested indices_;
  gpu::Index axis_;
  const Place* call_;
};

}  // namespace internal

template <typename Source, typename Indices, typename Geometry, typename Device>
struct TensorEvaluator<const internal::gpu::GatherOp<Source, Indices, Geometry>, Device>
    : internal::gpu::AddedOpEvaluator<internal::gpu::GatherOp<Source, Indices, Geometry>, Device> {
  using Base = typename TensorEvaluator::AddedOpEvaluator;

  // After a bad axis, which is reported, the result is empty.
  TensorEvaluator(const typename Base::XprType& op, const Device& device)
      : source_(op.source(), device), indices_(op.indices(), device), call_(op.call()) {
    namespace gpu = internal::gpu;
    gpu::ShapeCheck check;
    this->setShape(geometry_.measure(check, gpu::kIsRowMajor<Source>, op.axis(),
                                     gpu::toShape<gpu::kRankOf<Source>>(source_.dimensions()),
                                     gpu::toShape<gpu::kRankOf<Indices>>(indices_.dimensions())));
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
    if (!internal::gpu::checkIndex(index, geometry_.extent, call_)) return typename Base::Scalar();
    return source_.coeff(static_cast<typename Base::Index>(geometry_.sourceOf(place, index)));
  }

  TensorOpCost costPerCoeff(bool /*vectorized*/) const {
    return source_.costPerCoeff(false) + indices_.costPerCoeff(false) +
           TensorOpCost(0, 0, 6 * TensorOpCost::MulCost<Eigen::Index>());
  }

 private:
  TensorEvaluator<Source, Device> source_;
  TensorEvaluator<Indices, Device> indices_;
  Geometry geometry_{};
  const internal::gpu::Place* call_;
};

}  // namespace Eigen
