// A kind of expression that a framework has added to Eigen. Its own TensorEvaluator runs in our kernels.
#pragma once

#include <memory>

#include "../Expr/MapLoader.h"
#include "../Kernels/Queue.h"
#include "Tensors.h"

namespace Eigen::internal::gpu {

template <typename Evaluator, typename T>
struct EvaluatorLoader : IndexLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = kWideBytes;  // packets of one, so that adjacent threads read adjacent elements
  static constexpr int kStreams = 1;

  template <typename Packets>
  EIGEN_GPU_DEVICE T get(const Packets& packets, int u, int k) const {
    return keepingMask<T>(evaluator.coeff(static_cast<typename Evaluator::Index>(packets.at(u) + k)));
  }

  Evaluator evaluator;
};

template <typename Evaluator, typename T>
struct EvaluatorStore {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<T, N>& values) const {
    Evaluator own = evaluator;  // coeffRef() need not be const
    forEachConstant<N>([&](int k) { own.coeffRef(static_cast<typename Evaluator::Index>(at + k)) = values[k]; });
  }

  std::uintptr_t phaseAt(Index /*at*/) const { return 0; }

  Evaluator evaluator;
};

// Its operand is there only for the checks of its tensors.
template <typename Expr, typename Operand>
struct ForeignNode {
  using Scalar = ScalarOf<Expr>;
  static constexpr std::size_t kWidest = kWideBytes;
  static constexpr int kStreams = 1;
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(operand); }

  const Expr& expr;
  Operand operand;
};

template <typename Evaluator, typename Expr>
const Evaluator& preparedEvaluator(Expr& expr, Queue& queue) {
  const auto evaluator = std::make_shared<Evaluator>(expr, queue.device());
  queue.atEnd([evaluator] { evaluator->cleanup(); });
  queue.then([&] {
    const FailureWatch watch;
    evaluator->evalSubExprsIfNeeded(nullptr);
    return !watch.sawFailure();
  });
  return *evaluator;
}

template <typename Expr, typename Operand>
auto lower(const ForeignNode<Expr, Operand>& node, Queue& queue) {
  using Evaluator = TensorEvaluator<const Expr, GpuDevice>;
  return EvaluatorLoader<Evaluator, ScalarOf<Expr>>{{}, preparedEvaluator<Evaluator>(node.expr, queue)};
}

template <typename Expr, typename Operand>
auto storeFor(const ForeignNode<Expr, Operand>& node, Queue& queue) {
  using Evaluator = TensorEvaluator<Expr, GpuDevice>;
  return EvaluatorStore<Evaluator, ScalarOf<Expr>>{preparedEvaluator<Evaluator>(const_cast<Expr&>(node.expr), queue)};
}

}  // namespace Eigen::internal::gpu
