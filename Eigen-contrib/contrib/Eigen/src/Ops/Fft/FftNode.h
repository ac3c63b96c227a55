// fft(), in both directions and with either part or both.
#pragma once

#include "QueueFft.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <int Part, typename Real>
struct FinishFft {
  EIGEN_GPU_DEVICE auto operator()(const std::complex<Real>& z) const {
    if constexpr (Part == BothParts) {
      return std::complex<Real>(z.real() * scale, z.imag() * scale);
    } else {
      return (Part == RealPart ? z.real() : z.imag()) * scale;
    }
  }
  Real scale;
};

template <typename Axes, typename Arg, int Part, int Direction>
struct Node<TensorFFTOp<Axes, Arg, Part, Direction>> : ComputedNode<TensorFFTOp<Axes, Arg, Part, Direction>> {
  using Scalar = ScalarOf<TensorFFTOp<Axes, Arg, Part, Direction>>;
  using Real = typename NumTraits<Scalar>::Real;
  using Complex = std::complex<Real>;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "fft() takes float, double or their complex types; convert with cast<T>().");

  // Unlike other lists of axes, this one may have its length only at run time.
  Node(const TensorFFTOp<Axes, Arg, Part, Direction>& expr, Verdict& verdict) : operand(expr.expression(), verdict) {
    this->shape = operand.shape;
    for (std::size_t i = 0; i < static_cast<std::size_t>(expr.fft().size()); ++i) {
      const auto axis = static_cast<Index>(expr.fft()[i]);
      verdict.requireAxes(Shape<1>{axis}, operand.shape, "fft");
      if (!verdict.ok()) return;
      verdict.require(!transformed[axis], "fft names axis ", axis, " twice, for the shape ", operand.shape);
      transformed[axis] = true;
    }
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }

  void writeTo(Scalar* output, Queue& queue) const {
    const Index size = this->size();
    Complex* work = nullptr;
    if constexpr (Part == BothParts) work = isWideAligned(output) ? output : nullptr;
    if (work == nullptr) work = queue.temporary<Complex>(size);

    const Complex* input = inMemory(queue, converted<Complex>(operand.loader(queue)), size, work);
    const Complex* result = queueFft(queue, input, work, size, fastestFirst<Arg>(this->shape),
                                     fastestFirst<Arg>(transformed), Direction == FFT_FORWARD ? -1 : 1);
    if (Direction == FFT_FORWARD && static_cast<const void*>(result) == output) return;

    double terms = 1;
    for (int axis = 0; axis < kRankOf<Arg>; ++axis)
      terms *= transformed[axis] ? static_cast<double>(this->shape[axis]) : 1;
    const FinishFft<Part, Real> finish{static_cast<Real>(Direction == FFT_FORWARD ? 1 : 1 / terms)};
    queueElementwise(queue, UnaryLoader<Scalar, FinishFft<Part, Real>, DenseLoader<Complex>>{finish, {result, size}},
                     DenseStore<Scalar>{output}, size);
  }

  NodeOf<Arg> operand;
  std::array<bool, kRankOf<Arg>> transformed{};
};

}  // namespace Eigen::internal::gpu
