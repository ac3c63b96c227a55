// Nodes for the expressions that apply a functor at each index.
#pragma once

#include "../Kernels/Loaders/Coefficientwise.h"
#include "DeviceFunctors.h"
#include "IndexedMapOp.h"
#include "Node.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename Functor, typename Arg>
struct UnaryNode : NodeBase<Expr> {
  UnaryNode(const Functor& function, const Arg& arg, Verdict& verdict) : functor(function), operand(arg, verdict) {
    this->shape = operand.shape;
  }

  void inspect(OperandCheck& check, const Access& access) const { operand.inspect(check, access); }

  auto loader(Queue& queue) const {
    const auto input = operand.loader(queue);
    return UnaryLoader<ScalarOf<Expr>, DeviceFunctor<Functor>, std::decay_t<decltype(input)>>{onDevice(functor), input};
  }

  Functor functor;
  NodeOf<Arg> operand;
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

  auto loader(Queue& queue) const {
    return withIndices<typename Node::Scalar>(this->functor, this->operand.loader(queue));
  }
};

template <typename Functor, typename Arg>
struct Node<IndexedMapOp<Functor, Arg>> : UnaryNode<IndexedMapOp<Functor, Arg>, Functor, Arg> {
  Node(const IndexedMapOp<Functor, Arg>& expr, Verdict& verdict)
      : Node::UnaryNode(expr.functor(), expr.expression(), verdict) {}

  auto loader(Queue& queue) const {
    return withIndices<ScalarOf<Arg>>(WithPosition<Functor, Arg>{this->functor, this->shape},
                                      this->operand.loader(queue));
  }
};

// Two operands of one shape. Their loaders are made from left to right, so that the order of kernels is fixed.
template <typename Left, typename Right>
struct NodePair {
  void inspect(OperandCheck& check, const Access& access) const {
    left.inspect(check, access);
    right.inspect(check, access);
  }

  auto loader(Queue& queue) const {
    return Operands<decltype(left.loader(queue)), decltype(right.loader(queue))>{left.loader(queue),
                                                                                 right.loader(queue)};
  }

  Left left;
  Right right;
};

template <typename Expr, typename A, typename B>
struct BinaryNode : NodeBase<Expr> {
  static_assert(kLayoutsAgree<A, B>, "The operands have different layouts; convert one with swap_layout().");

  BinaryNode(const A& a, const B& b, Verdict& verdict) : operands{{a, verdict}, {b, verdict}} {
    this->shape = operands.left.shape;
    verdict.requireSame(operands.left.shape, operands.right.shape, "the operands of a coefficient-wise operation");
  }

  void inspect(OperandCheck& check, const Access& access) const { operands.inspect(check, access); }

  NodePair<NodeOf<A>, NodeOf<B>> operands;
};

template <typename Functor, typename A, typename B>
struct Node<TensorCwiseBinaryOp<Functor, A, B>> : BinaryNode<TensorCwiseBinaryOp<Functor, A, B>, A, B> {
  Node(const TensorCwiseBinaryOp<Functor, A, B>& expr, Verdict& verdict)
      : Node::BinaryNode(expr.lhsExpression(), expr.rhsExpression(), verdict), functor(expr.functor()) {}

  auto loader(Queue& queue) const {
    const auto inputs = this->operands.loader(queue);
    return BinaryLoader<typename Node::Scalar, DeviceFunctor<Functor>, decltype(inputs.left), decltype(inputs.right)>{
        inputs, onDevice(functor)};
  }

  Functor functor;
};

template <typename Expr, typename A, typename B, typename C>
struct TernaryNode : NodeBase<Expr> {
  static_assert(kLayoutsAgree<A, B> && kLayoutsAgree<A, C>,
                "The operands have different layouts; convert one with swap_layout().");

  TernaryNode(const A& a, const B& b, const C& c, const char* what, Verdict& verdict)
      : operands{{a, verdict}, {{b, verdict}, {c, verdict}}} {
    if (verdict.requireSame(operands.left.shape, operands.right.left.shape, what) &&
        verdict.requireSame(operands.left.shape, operands.right.right.shape, what)) {
      std::copy_n(operands.left.shape.begin(), smaller(kRankOf<A>, kRankOf<Expr>), this->shape.begin());
    }
  }

  void inspect(OperandCheck& check, const Access& access) const { operands.inspect(check, access); }

  NodePair<NodeOf<A>, NodePair<NodeOf<B>, NodeOf<C>>> operands;
};

template <typename Functor, typename A, typename B, typename C>
struct Node<TensorCwiseTernaryOp<Functor, A, B, C>> : TernaryNode<TensorCwiseTernaryOp<Functor, A, B, C>, A, B, C> {
  Node(const TensorCwiseTernaryOp<Functor, A, B, C>& expr, Verdict& verdict)
      : Node::TernaryNode(expr.arg1Expression(), expr.arg2Expression(), expr.arg3Expression(),
                          "the operands of a coefficient-wise operation", verdict),
        functor(expr.functor()) {}

  auto loader(Queue& queue) const {
    const auto in = this->operands.loader(queue);
    return TernaryLoader<typename Node::Scalar, Functor, decltype(in.left), decltype(in.right.left),
                         decltype(in.right.right)>{in, functor};
  }

  Functor functor;
};

template <typename If, typename Then, typename Else>
struct Node<TensorSelectOp<If, Then, Else>> : TernaryNode<TensorSelectOp<If, Then, Else>, If, Then, Else> {
  Node(const TensorSelectOp<If, Then, Else>& expr, Verdict& verdict)
      : Node::TernaryNode(expr.ifExpression(), expr.thenExpression(), expr.elseExpression(), "the operands of select",
                          verdict) {}

  auto loader(Queue& queue) const {
    const auto in = this->operands.loader(queue);
    return SelectLoader<typename Node::Scalar, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{
        in};
  }
};

}  // namespace Eigen::internal::gpu
