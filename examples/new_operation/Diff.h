// The operation that CONTRIBUTING.md adds: the differences between the neighbours of a vector.
#pragma once

#include <contrib/Eigen/Tensor>

namespace Eigen {
namespace internal {
namespace gpu {
template <typename Arg>
struct DiffOp;
}

template <typename Arg>
struct traits<gpu::DiffOp<Arg>> : gpu::AddedOpTraits<Arg, 1> {};

template <typename Arg>
struct gpu::DiffOp : AddedOp<DiffOp<Arg>> {
  explicit DiffOp(const Arg& operand) : arg(operand) {}
  typename Arg::Nested arg;
};

namespace gpu {

template <typename Input>
struct SubtractNeighbours {
  EIGEN_GPU_DEVICE void operator()(Index i) const { output[i] = loadOne(input, i + 1) - loadOne(input, i); }
  Input input;
  typename Input::Scalar* output;
};

template <typename Operand>
struct DiffNode : ComputedNode<typename Operand::Scalar> {
  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(this->size); }

  void queueInto(typename Operand::Scalar* output, Queue& queue) const {
    auto input = lower(operand, queue);
    queueForEachIndex(queue, "differences", SubtractNeighbours<decltype(input)>{input, output}, this->size);
  }

  Operand operand;
};

template <typename Arg>
auto translate(const DiffOp<Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.arg, check);
  check.require(x.size() > 0, "diff needs an element, but has the shape ", x.shape);
  return translation(DiffNode<decltype(x.tree)>{{x.size() - 1}, x.tree}, Shape<1>{x.size() - 1});
}

}  // namespace gpu
}  // namespace internal

namespace contrib {

template <typename Derived>
auto diff(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  static_assert(internal::gpu::kRankOf<Derived> == 1, "diff() takes a tensor of rank 1.");
  return internal::gpu::DiffOp<const Derived>(static_cast<const Derived&>(x));
}

}  // namespace contrib
}  // namespace Eigen
