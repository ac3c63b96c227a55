// A kind of expression that a framework has added to Eigen. Its own TensorEvaluator runs in our kernels.
#pragma once

#include <memory>

#include "Translate.h"

namespace Eigen::internal::gpu {

template <typename Evaluator, typename T>
struct EvaluatorLoader : IndexLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = kWideBytes;  // runs of one, so that adjacent threads read adjacent elements
  static constexpr int kStreams = 1;

  template <typename Runs>
  EIGEN_GPU_DEVICE T get(const Runs& runs, int u, int k) const {
    return keepingMask<T>(evaluator.coeff(static_cast<typename Evaluator::Index>(runs.at(u) + k)));
  }

  Evaluator evaluator;
};

template <typename Evaluator, typename T>
struct EvaluatorStore {
  using Scalar = T;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<T, N>& values) const {
    Evaluator own = evaluator;  // coeffRef() need not be const
    forEachConstant<N>([&](int k) { own.coeffRef(static_cast<typename Evaluator::Index>(at + k)) = values[k]; });
  }

  const T* addressOf(Index /*at*/) const { return nullptr; }

  Evaluator evaluator;
};

// Eigen's expressions of one operand name it so, and those written after them do too.
template <typename Expr, typename = void>
inline constexpr bool kNamesItsOperand = false;
template <typename Expr>
inline constexpr bool kNamesItsOperand<Expr, std::void_t<decltype(std::declval<const Expr&>().expression())>> = true;

template <typename Expr>
struct ForeignNode : NodeBase<Expr> {
  ForeignNode(const Expr& foreign, Verdict& verdict) : expr(foreign), device(verdict.device()) {
    if constexpr (kNamesItsOperand<Expr>) NodeOf<decltype(expr.expression())>(expr.expression(), verdict);
    if (!verdict.ok()) return;
    this->shape = toShape<kRankOf<Expr>>(TensorEvaluator<const Expr, GpuDevice>(expr, device).dimensions());
    verdict.requireValid(this->shape, "an expression");
  }

  void inspect(OperandCheck& check, const Access& access) const {
    if constexpr (kNamesItsOperand<Expr>) {
      Verdict passed(&device);
      NodeOf<decltype(expr.expression())>(expr.expression(), passed).inspect(check, access.scattered());
    } else {
      check.assumeRace();
    }
  }

  auto loader(Queue& queue) const {
    using Evaluator = TensorEvaluator<const Expr, GpuDevice>;
    return EvaluatorLoader<Evaluator, ScalarOf<Expr>>{{}, prepared<Evaluator>(expr, queue)};
  }

  auto store(Queue& queue) const {
    using Evaluator = TensorEvaluator<Expr, GpuDevice>;
    return EvaluatorStore<Evaluator, ScalarOf<Expr>>{prepared<Evaluator>(const_cast<Expr&>(expr), queue)};
  }

  template <typename Evaluator, typename Source>
  static const Evaluator& prepared(Source& source, Queue& queue) {
    const auto evaluator = std::make_shared<Evaluator>(source, queue.device());
    queue.atEnd([evaluator] { evaluator->cleanup(); });
    queue.then([&] {
      const FailureWatch watch;
      evaluator->evalSubExprsIfNeeded(nullptr);
      return !watch.sawFailure();
    });
    return *evaluator;
  }

  const Expr& expr;
  const GpuDevice& device;
};

}  // namespace Eigen::internal::gpu
