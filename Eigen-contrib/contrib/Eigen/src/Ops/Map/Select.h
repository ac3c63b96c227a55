// select(). Only the chosen side is computed, so that a condition can guard a division, a gather or a check.
#pragma once

#include "Map.h"
#include "../Gather/GatherOp.h"

namespace Eigen::internal::gpu {

// Whether computing an expression, or calling a functor, can fail one of our assertions on data.
template <typename T>
struct Asserts : std::false_type {};
template <typename T>
struct Asserts<const T> : Asserts<T> {};
template <template <typename...> class Op, typename... Parts>
struct Asserts<Op<Parts...>> : std::disjunction<Asserts<Parts>...> {};
template <DenseIndex Axis, typename Arg>
struct Asserts<TensorChippingOp<Axis, Arg>> : Asserts<Arg> {};
template <DenseIndex Rows, DenseIndex Columns, typename Arg>
struct Asserts<TensorImagePatchOp<Rows, Columns, Arg>> : Asserts<Arg> {};
template <DenseIndex Planes, DenseIndex Rows, DenseIndex Columns, typename Arg>
struct Asserts<TensorVolumePatchOp<Planes, Rows, Columns, Arg>> : Asserts<Arg> {};
template <typename Functor, typename Arg>
struct Asserts<IndexedMapOp<Functor, Arg>> : std::true_type {};
template <typename Source, typename Indices>
struct Asserts<GatherOp<Source, Indices>> : std::true_type {};
template <typename T>
struct Asserts<scalar_quotient_op<T, T>> : std::is_integral<T> {};
template <typename T>
struct Asserts<scalar_pow_op<T, T>> : std::is_integral<T> {};
template <typename T>
struct Asserts<scalar_inverse_op<T>> : std::is_integral<T> {};
template <typename T>
struct Asserts<scalar_mod_op<T>> : std::true_type {};
template <typename T>
struct Asserts<scalar_mod2_op<T>> : std::true_type {};

// Whether it can do so while it is fetched: a view computes its operand then, ahead of any condition.
template <typename Expr>
struct AssertsInFetch : Asserts<Expr> {};
template <typename Expr>
struct AssertsInFetch<const Expr> : AssertsInFetch<Expr> {};
template <typename Functor, typename Arg>
struct AssertsInFetch<TensorCwiseUnaryOp<Functor, Arg>> : AssertsInFetch<Arg> {};
template <typename To, typename Arg>
struct AssertsInFetch<TensorConversionOp<To, Arg>> : AssertsInFetch<Arg> {};
template <typename Functor, typename Arg>
struct AssertsInFetch<IndexedMapOp<Functor, Arg>> : AssertsInFetch<Arg> {};
template <typename Functor, typename A, typename B>
struct AssertsInFetch<TensorCwiseBinaryOp<Functor, A, B>> : std::disjunction<AssertsInFetch<A>, AssertsInFetch<B>> {};
template <typename Source, typename Indices>
struct AssertsInFetch<GatherOp<Source, Indices>> : std::disjunction<Asserts<Source>, Asserts<Indices>> {};

// Fetches nothing until an element is asked for.
template <typename Loader>
struct DeferredLoader : IndexLoader {
  using Scalar = typename Loader::Scalar;
  static constexpr int kStreams = 1;
  static constexpr std::size_t kWidest = kWideBytes;  // runs of one, so that adjacent threads read adjacent elements

  template <typename Runs>
  EIGEN_GPU_DEVICE Scalar get(const Runs& runs, int u, int k) const {
    return loadOne(loader, runs.at(u) + k);
  }

  Loader loader;
};

// A side that is fused with nothing around it, and read an element at a time.
template <typename Expr>
struct DeferredNode : NodeOf<Expr> {
  static constexpr Forms kForms{};

  DeferredNode(const Expr& expr, Verdict& verdict) : NodeOf<Expr>(expr, verdict) {}

  auto loader(Queue& queue) const {
    const NodeOf<Expr>& side = *this;
    return DeferredLoader<decltype(side.loader(queue))>{{}, side.loader(queue)};
  }
};

template <typename Expr>
using SideNode = std::conditional_t<AssertsInFetch<Expr>::value, DeferredNode<Expr>, NodeOf<Expr>>;

template <typename If, typename Then, typename Else>
struct Node<TensorSelectOp<If, Then, Else>> : TernaryNode<TensorSelectOp<If, Then, Else>, If, Then, Else, SideNode> {
  static_assert(keepsValues<ScalarOf<Else>, ScalarOf<TensorSelectOp<If, Then, Else>>>());

  Node(const TensorSelectOp<If, Then, Else>& expr, Verdict& verdict)
      : Node::TernaryNode(expr.ifExpression(), expr.thenExpression(), expr.elseExpression(), "the operands of select",
                          verdict) {}

  template <typename Context>
  auto loader(Context& context) const {
    const auto in = this->operand.loader(context);
    return SelectLoader<typename Node::Scalar, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{
        in};
  }
};

}  // namespace Eigen::internal::gpu
