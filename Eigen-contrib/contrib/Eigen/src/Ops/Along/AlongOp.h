// A tensor that is repeated to the shape of another, alone or as an operand beside it.
#pragma once

#include "../../Lowering/Applied.h"

namespace Eigen::internal::gpu {

// How the repeated tensor is combined with the one that lends its shape.
struct RepeatedAlone {};
template <typename Functor, bool RepeatedFirst>
struct RepeatedBeside {};

// Its operands are the tensor with the shape, and then the one that is repeated. One expression for both keeps a chain
// of them from holding the first twice at each step.
template <typename Use, typename Result, int Rank, int Count, bool RepeatedByRows>
struct AlongOp {
  using Scalar = Result;
  static constexpr int kRank = Rank;
  static_assert(Count <= Rank, "along() takes a tensor with no more axes than the other operand has.");

  Shape<Rank> measure(ShapeCheck& check, bool row_major, const Shape<Rank>& shape, const Shape<Count>& repeated) {
    for (Index& axis : axes) check.requireAxis(axis, shape, "along");
    check.requireAxes(axes, shape, "along");
    const Shape<Count> own_strides = stridesOf(repeated, RepeatedByRows);
    Shape<Rank> strides{};
    for (int i = 0; i < Count && check.ok(); ++i) {
      check.require(repeated[i] == shape[axes[i]] || repeated[i] == 1, "along puts the shape ", repeated,
                    " at the axes ", axes, " of the shape ", shape, ", which differ in length");
      strides[axes[i]] = repeated[i] == 1 ? 0 : own_strides[i];
    }
    map = mapOver(shape, strides, row_major);
    return shape;
  }

  template <typename Other, typename Repeated>
  void onCpu(Result* output, Index size, const Other& other, const Repeated& repeated) const {
    const auto values = coefficientsOf<ScalarOf<Repeated>>(repeated);
    for (Index i = 0; i < size; ++i) output[i] = combined(Use(), other, i, values[map(i)]);
  }

  Shape<Count> axes;
  IndexMap<mapCapacity(Rank)> map{};

 private:
  template <typename Other>
  static Result combined(RepeatedAlone /*use*/, const Other& /*other*/, Index /*i*/, const Result& value) {
    return value;
  }

  template <typename Functor, bool RepeatedFirst, typename Other, typename T>
  static Result combined(RepeatedBeside<Functor, RepeatedFirst> /*use*/, const Other& other, Index i, const T& value) {
    const auto own = other.coeff(static_cast<typename Other::Index>(i));
    if constexpr (RepeatedFirst) {
      return Functor()(value, static_cast<T>(own));
    } else {
      return Functor()(own, static_cast<ScalarOf<Other>>(value));
    }
  }
};

template <ComparisonName Comparison>
struct Comparing {
  template <typename A, typename B>
  using Functor = scalar_cmp_op<A, B, Comparison>;
};

// What along() returns. It becomes an expression when it meets a tensor.
template <typename Arg>
struct Along {
  static constexpr bool kTakesAShape = true;

  template <typename Other>
  auto like(const AnyTensor<Other>& other) const {
    return with<RepeatedAlone, ScalarOf<Arg>>(other);
  }

  // They take the tensor as its own type, which makes them a better match than Eigen's members.
#define EIGEN_GPU_ALONG_OPERATOR(sign, functor)                                                            \
  template <typename Other, typename = IfTensor<Other>>                                                    \
  friend auto operator sign(const Other& left, const Along& right) {                                       \
    return right.template beside<functor<ScalarOf<Other>, ScalarOf<Other>>, false, ScalarOf<Other>>(left); \
  }                                                                                                        \
  template <typename Other, typename = IfTensor<Other>>                                                    \
  friend auto operator sign(const Along& left, const Other& right) {                                       \
    return left.template beside<functor<ScalarOf<Arg>, ScalarOf<Arg>>, true, ScalarOf<Arg>>(right);        \
  }
  EIGEN_GPU_ALONG_OPERATOR(+, scalar_sum_op)
  EIGEN_GPU_ALONG_OPERATOR(-, scalar_difference_op)
  EIGEN_GPU_ALONG_OPERATOR(*, scalar_product_op)
  EIGEN_GPU_ALONG_OPERATOR(/, scalar_quotient_op)
  EIGEN_GPU_ALONG_OPERATOR(<, Comparing<cmp_LT>::Functor)
  EIGEN_GPU_ALONG_OPERATOR(<=, Comparing<cmp_LE>::Functor)
  EIGEN_GPU_ALONG_OPERATOR(>, Comparing<cmp_GT>::Functor)
  EIGEN_GPU_ALONG_OPERATOR(>=, Comparing<cmp_GE>::Functor)
  EIGEN_GPU_ALONG_OPERATOR(==, Comparing<cmp_EQ>::Functor)
  EIGEN_GPU_ALONG_OPERATOR(!=, Comparing<cmp_NEQ>::Functor)
#undef EIGEN_GPU_ALONG_OPERATOR

  template <typename Functor, bool RepeatedFirst, typename T, typename Other>
  auto beside(const AnyTensor<Other>& other) const {
    using Result = std::decay_t<std::invoke_result_t<Functor, T, T>>;
    return with<RepeatedBeside<Functor, RepeatedFirst>, Result>(other);
  }

  template <typename Use, typename Result, typename Other>
  auto with(const AnyTensor<Other>& other) const {
    using Op = AlongOp<Use, Result, kRankOf<Other>, kRankOf<Arg>, kIsRowMajor<Arg>>;
    return appliedIn<kIsRowMajor<Other>>(Op{axes}, other, static_cast<const Arg&>(arg));
  }

  typename Arg::Nested arg;
  Shape<kRankOf<Arg>> axes;
};

}  // namespace Eigen::internal::gpu
