// Nodes for the expressions that apply a functor at each index.
#pragma once

#include "../../Expr/MapLoader.h"
#include "../../Lowering/Functors/ComplexFunctors.h"
#include "../Checked/IndexedMapOp.h"
#include "../../Lowering/Functors/IntegerFunctors.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Translate.h"
#include "../../Lowering/Functors/SpecialFunctors.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename Functor, typename Arg>
struct UnaryNode : InStepNode<Expr, NodeOf<Arg>> {
  UnaryNode(const Functor& function, const Arg& arg, Verdict& verdict)
      : UnaryNode::InStepNode(arg, verdict), functor(function) {
    this->shape = this->operand.shape;
  }

  template <typename Context>
  auto loader(Context& context) const {
    const auto input = this->operand.loader(context);
    return UnaryLoader<ScalarOf<Expr>, KernelFunctor<ScalarOf<Expr>, Functor>, std::decay_t<decltype(input)>>{
        forKernel<ScalarOf<Expr>>(functor), input};
  }

  Functor functor;
};

template <typename Functor, typename Arg>
struct Node<TensorCwiseUnaryOp<Functor, Arg>> : UnaryNode<TensorCwiseUnaryOp<Functor, Arg>, Functor, Arg> {
  Node(const TensorCwiseUnaryOp<Functor, Arg>& expr, Verdict& verdict)
      : Node::UnaryNode(expr.functor(), expr.nestedExpression(), verdict) {}
};

template <typename To, typename Arg>
struct Node<TensorConversionOp<To, Arg>>
    : UnaryNode<TensorConversionOp<To, Arg>, scalar_cast_op<ScalarOf<Arg>, To>, Arg> {
  Node(const TensorConversionOp<To, Arg>& expr, Verdict& verdict) : Node::UnaryNode({}, expr.expression(), verdict) {}
};

// For a functor that takes each element and its flat index.
template <typename Result, typename Functor, typename Input>
BinaryLoader<Result, Functor, Input, IndexLoader> withIndices(const Functor& functor, const Input& input) {
  return {{input, {}}, functor};
}

template <typename IndexAndValue>
struct MakeIndexPair {
  template <typename T>
  EIGEN_GPU_DEVICE IndexAndValue operator()(const T& value, Index index) const {
    return IndexAndValue(static_cast<typename IndexAndValue::first_type>(index), value);
  }
};

template <typename Arg>
struct Node<EIGEN_GPU_INDEX_PAIR_OP<Arg>>
    : UnaryNode<EIGEN_GPU_INDEX_PAIR_OP<Arg>, MakeIndexPair<ScalarOf<EIGEN_GPU_INDEX_PAIR_OP<Arg>>>, Arg> {
  Node(const EIGEN_GPU_INDEX_PAIR_OP<Arg>& expr, Verdict& verdict) : Node::UnaryNode({}, expr.expression(), verdict) {}

  template <typename Context>
  auto loader(Context& context) const {
    return withIndices<typename Node::Scalar>(this->functor, this->operand.loader(context));
  }
};

template <typename Functor, typename Arg>
struct Node<IndexedMapOp<Functor, Arg>> : UnaryNode<IndexedMapOp<Functor, Arg>, Functor, Arg> {
  Node(const IndexedMapOp<Functor, Arg>& expr, Verdict& verdict)
      : Node::UnaryNode(expr.functor(), expr.expression(), verdict) {}

  template <typename Context>
  auto loader(Context& context) const {
    return withIndices<ScalarOf<Arg>>(WithPosition<Functor, Arg>{this->functor, this->shape},
                                      this->operand.loader(context));
  }
};

// Two operands of one shape. Their loaders are made from left to right, so that the order of kernels is fixed.
template <typename Left, typename Right>
struct NodePair {
  static constexpr Forms kForms = Left::kForms + Right::kForms;

  template <typename A, typename B>
  NodePair(const A& a, const B& b, Verdict& verdict) : left(a, verdict), right(b, verdict) {}

  template <typename A, typename B, typename C>
  NodePair(const A& a, const B& b, const C& c, Verdict& verdict) : left(a, verdict), right(b, c, verdict) {}

  const auto& reduction() const {
    if constexpr (Left::kForms.reductions > 0) {
      return left.reduction();
    } else {
      return right.reduction();
    }
  }

  const auto& shuffle() const {
    if constexpr (Left::kForms.shuffles > 0) {
      return left.shuffle();
    } else {
      return right.shuffle();
    }
  }

  void inspect(OperandCheck& check, const Access& access) const {
    left.inspect(check, access);
    right.inspect(check, access);
  }

  template <typename Context>
  auto loader(Context& context) const {
    return Operands<decltype(left.loader(context)), decltype(right.loader(context))>{left.loader(context),
                                                                                     right.loader(context)};
  }

  Left left;
  Right right;
};

template <typename Expr, typename A, typename B>
struct BinaryNode : InStepNode<Expr, NodePair<NodeOf<A>, NodeOf<B>>> {
  static_assert(kLayoutsAgree<A, B>, "The operands have different layouts; convert one with swap_layout().");

  BinaryNode(const A& a, const B& b, Verdict& verdict) : BinaryNode::InStepNode(a, b, verdict) {
    this->shape = this->operand.left.shape;
    verdict.requireSame(this->operand.left.shape, this->operand.right.shape,
                        "the operands of a coefficient-wise operation");
  }
};

template <typename Functor, typename A, typename B>
struct Node<TensorCwiseBinaryOp<Functor, A, B>> : BinaryNode<TensorCwiseBinaryOp<Functor, A, B>, A, B> {
  Node(const TensorCwiseBinaryOp<Functor, A, B>& expr, Verdict& verdict)
      : Node::BinaryNode(expr.lhsExpression(), expr.rhsExpression(), verdict), functor(expr.functor()) {}

  template <typename Context>
  auto loader(Context& context) const {
    const auto inputs = this->operand.loader(context);
    const auto call = forKernel<typename Node::Scalar>(forOperand<ScalarOf<B>>(functor));
    return BinaryLoader<typename Node::Scalar, std::decay_t<decltype(call)>, decltype(inputs.left),
                        decltype(inputs.right)>{inputs, call};
  }

  Functor functor;
};

template <typename Expr, typename A, typename B, typename C, template <typename> class Later = NodeOf>
struct TernaryNode : InStepNode<Expr, NodePair<NodeOf<A>, NodePair<Later<B>, Later<C>>>> {
  static_assert(kLayoutsAgree<A, B> && kLayoutsAgree<A, C>,
                "The operands have different layouts; convert one with swap_layout().");

  TernaryNode(const A& a, const B& b, const C& c, const char* what, Verdict& verdict)
      : TernaryNode::InStepNode(a, b, c, verdict) {
    if (verdict.requireSame(this->operand.left.shape, this->operand.right.left.shape, what) &&
        verdict.requireSame(this->operand.left.shape, this->operand.right.right.shape, what)) {
      if constexpr (kRankOf<A> == kRankOf<Expr>) {
        this->shape = this->operand.left.shape;
      } else {
        this->shape = this->operand.right.left.shape;
      }
    }
  }
};

template <typename Functor, typename A, typename B, typename C>
struct Node<TensorCwiseTernaryOp<Functor, A, B, C>> : TernaryNode<TensorCwiseTernaryOp<Functor, A, B, C>, A, B, C> {
  Node(const TensorCwiseTernaryOp<Functor, A, B, C>& expr, Verdict& verdict)
      : Node::TernaryNode(expr.arg1Expression(), expr.arg2Expression(), expr.arg3Expression(),
                          "the operands of a coefficient-wise operation", verdict),
        functor(expr.functor()) {}

  template <typename Context>
  auto loader(Context& context) const {
    const auto in = this->operand.loader(context);
    return TernaryLoader<typename Node::Scalar, KernelFunctor<typename Node::Scalar, Functor>, decltype(in.left),
                         decltype(in.right.left), decltype(in.right.right)>{in,
                                                                            forKernel<typename Node::Scalar>(functor)};
  }

  Functor functor;
};

}  // namespace Eigen::internal::gpu
