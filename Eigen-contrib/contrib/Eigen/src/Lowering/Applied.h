// The expression of an operation that Eigen lacks, and its evaluator for the CPU devices. The operation is a trivially
// copyable struct, whose name ends in "Op". It has:
//
//   Scalar, kRank                                of its result
//   measure(check, row_major, shapes...)         checks the operands' shapes, notes what it needs, and gives the
//   result's fields()                                     references to all that the result depends on, beside the
//   operands onCpu(output, size, evaluators...)           computes the whole result, which is not empty
//
// AppliedNode.h has what it needs for a GPU.
#pragma once

#include <memory>

#include "../Runtime/Errors/Precondition.h"
#include "AddedOp.h"

namespace Eigen {
namespace internal {
namespace gpu {
template <typename Op, bool RowMajorOrder, typename... Args>
class Applied;
}

template <typename Op, bool RowMajorOrder, typename First, typename... Others>
struct traits<gpu::Applied<Op, RowMajorOrder, First, Others...>>
    : gpu::AddedOpTraits<First, Op::kRank, typename Op::Scalar> {
  static constexpr int Layout = RowMajorOrder ? RowMajor : ColMajor;
};

namespace gpu {

template <typename Op, bool RowMajorOrder, typename... Args>
class Applied : public AddedOp<Applied<Op, RowMajorOrder, Args...>> {
 public:
  explicit Applied(const Op& operation, const Args&... operands) : op(operation), args{{{operands}...}} {}

  // A Tuple of `make(operand)` for each.
  template <typename Make>
  auto mapArgs(const Make& make) const {
    return unpack(args, [&](const auto&... each) {
      return Tuple<decltype(make(std::declval<const Args&>()))...>{{{make(static_cast<const Args&>(each))}...}};
    });
  }

  Op op;
  Tuple<typename Args::Nested...> args;
};

template <bool RowMajorOrder, typename Op, typename... Args>
auto appliedIn(const Op& op, const AnyTensor<Args>&... args) {
  return Applied<Op, RowMajorOrder, const Args...>(op, static_cast<const Args&>(args)...);
}

// The result has the layout of the operands. One of rank 0 or 1 has a say only if all are.
template <typename Op, typename First, typename... Others>
auto applied(const Op& op, const AnyTensor<First>& first, const AnyTensor<Others>&... others) {
  constexpr bool kByRows =
      (kRankOf < First >> 1 && kIsRowMajor<First>) || ((kRankOf < Others >> 1 && kIsRowMajor<Others>) || ...);
  constexpr bool kByColumns =
      (kRankOf < First >> 1 && !kIsRowMajor<First>) || ((kRankOf < Others >> 1 && !kIsRowMajor<Others>) || ...);
  static_assert(!(kByRows && kByColumns), "The operands have different layouts; convert one with swap_layout().");
  return appliedIn < kByRows || (!kByColumns && kIsRowMajor<First>) > (op, first, others...);
}

// After a failed check the result is empty.
template <typename Op, typename... Shapes>
Shape<Op::kRank> measured(Op& op, ShapeCheck& check, bool row_major, const Shapes&... shapes) {
  if (!check.ok()) return {};
  const Shape<Op::kRank> shape = op.measure(check, row_major, shapes...);
  return check.requireValid(shape, "the result") ? shape : Shape<Op::kRank>{};
}

// Unlike a std::vector, it holds bools as an array.
template <typename T>
std::unique_ptr<T[]> hostArray(Index size) {
  return std::make_unique<T[]>(static_cast<std::size_t>(size));
}

// All the coefficients of an operand, each computed once.
template <typename T, typename Evaluator>
std::unique_ptr<T[]> coefficientsOf(const Evaluator& operand) {
  using OwnIndex = typename Evaluator::Index;
  const auto size = static_cast<OwnIndex>(array_prod(operand.dimensions()));
  auto values = hostArray<T>(size);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
  for (OwnIndex i = 0; i < size; ++i) values[i] = static_cast<T>(operand.coeff(i));
  return values;
}

}  // namespace gpu
}  // namespace internal

// The whole result is computed ahead of its first use, so the output may be among the operands.
template <typename Op, bool RowMajorOrder, typename... Args, typename Device>
struct TensorEvaluator<const internal::gpu::Applied<Op, RowMajorOrder, Args...>, Device>
    : internal::gpu::AddedOpEvaluator<internal::gpu::Applied<Op, RowMajorOrder, Args...>, Device> {
  using Base = typename TensorEvaluator::AddedOpEvaluator;
  using Scalar = typename Op::Scalar;

  TensorEvaluator(const typename Base::XprType& expr, const Device& device)
      : op_(expr.op), operands_(expr.mapArgs([&](const auto& arg) {
          return TensorEvaluator<std::remove_reference_t<decltype(arg)>, Device>(arg, device);
        })) {
    namespace gpu = internal::gpu;
    gpu::ShapeCheck check;
    this->setShape(gpu::unpack(operands_, [&](const auto&... each) {
      return gpu::measured(op_, check, RowMajorOrder, gpu::toShape<gpu::kRankOf<Args>>(each.dimensions())...);
    }));
    valid_ = check.ok() || gpu::reportViolation(check.cause());
  }

  bool evalSubExprsIfNeeded(Scalar* /*output*/) {
    forEachOperand([](auto& operand) { operand.evalSubExprsIfNeeded(nullptr); }, std::index_sequence_for<Args...>());
    compute();
    return true;
  }

  template <std::size_t Nth = 0, typename Done>
  void evalSubExprsIfNeededAsync(Scalar* /*output*/, Done done) {
    if constexpr (Nth == sizeof...(Args)) {
      compute();
      done(true);
    } else {
      internal::gpu::itemAt<Nth>(operands_).evalSubExprsIfNeededAsync(
          nullptr, [this, done](bool) { this->template evalSubExprsIfNeededAsync<Nth + 1>(nullptr, done); });
    }
  }

  void cleanup() {
    forEachOperand([](auto& operand) { operand.cleanup(); }, std::index_sequence_for<Args...>());
    results_.reset();
  }

  Scalar coeff(typename Base::Index index) const { return results_[index]; }
  TensorOpCost costPerCoeff(bool /*vectorized*/) const { return TensorOpCost(sizeof(Scalar), 0, 0); }

 private:
  template <typename Visit, std::size_t... Nth>
  void forEachOperand(const Visit& visit, std::index_sequence<Nth...> /*each*/) {
    (visit(internal::gpu::itemAt<Nth>(operands_)), ...);
  }

  void compute() {
    const auto size = static_cast<internal::gpu::Index>(this->dimensions().TotalSize());
    results_ = internal::gpu::hostArray<Scalar>(size);
    if (!valid_ || size == 0) return;
    internal::gpu::unpack(operands_, [&](const auto&... each) { op_.onCpu(results_.get(), size, each...); });
  }

  Op op_;
  internal::gpu::Tuple<TensorEvaluator<Args, Device>...> operands_;
  std::shared_ptr<Scalar[]> results_;
  bool valid_;
};

}  // namespace Eigen
