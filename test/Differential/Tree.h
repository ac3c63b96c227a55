// Grows a random expression from a seed. The seed fixes its type, and a generator its shapes and values. Each step is
// also taken on Eigen's CPU device, in double. All values are whole numbers that every type on the way holds exactly,
// so the results must be equal.
#pragma once

#include <test/support/RandomShapes.h>

#include <deque>

namespace test::trees {

using Seed = std::uint64_t;

constexpr Seed branch(Seed seed, unsigned which) {
  seed = (seed + which + 1) * 0x9e3779b97f4a7c15;
  seed = (seed ^ seed >> 29) * 0xd6e8feb86659fd93;
  return seed ^ seed >> 32;
}

using Numbers = std::tuple<float, float, Eigen::half, Eigen::half, Eigen::bfloat16, double, std::int8_t, std::uint8_t,
                           std::int16_t, std::int32_t, std::int64_t>;
template <Seed S>
using AnyNumber = std::tuple_element_t<branch(S, 7) % std::tuple_size_v<Numbers>, Numbers>;

template <typename T>
constexpr Index kLargestExact = (Index{1} << std::min(std::numeric_limits<T>::digits, 30)) - 1;

template <typename Expr>
using ScalarOf = Eigen::internal::gpu::ScalarOf<Expr>;

enum class Step {
  // clang-format off
  Leaf, Abs, Negate, Add, Subtract, Multiply, Larger, Select, Cast, Eval,
  Slice, Stride, Reverse, Shuffle, Broadcast, Chip, Reshape, Pad, Concatenate,
  Sum, Extreme, ArgMax, Scan, Centre,
  // clang-format on
  Count
};

// Casts and abs() get a larger share, since their instructions differ most between types.
constexpr Step stepOf(Seed seed, int depth) {
  constexpr auto kCount = static_cast<Seed>(Step::Count);
  const Seed drawn = 1 + branch(seed, 8) % (kCount + 3);
  return depth == 0 ? Step::Leaf : drawn < kCount ? static_cast<Step>(drawn) : drawn == kCount ? Step::Abs : Step::Cast;
}

template <int Layout, typename IndexType>
class Tree {
 public:
  template <int Rank>
  using Shape = Eigen::DSizes<IndexType, Rank>;
  template <int Rank>
  using Values = Eigen::Tensor<double, Rank, Layout, IndexType>;

  template <typename Expr, int Rank>
  struct Grown {
    Expr expr;
    Values<Rank> values;
    std::string text;
  };

  Tree(const Eigen::GpuDevice& gpu, Random& random, Index most_elements)
      : gpu_(gpu), random_(random), most_elements_(most_elements) {}

  // An expression of this type and shape, no element of which is larger than `limit`.
  template <Seed S, int Depth, typename T, int Rank>
  auto grow(const Shape<Rank>& shape, Index limit) {
    constexpr Step kStep = stepOf(S, Depth);
    limit = std::min(limit, kLargestExact<T>);
    if constexpr (kStep == Step::Leaf) {
      return leaf<T>(shape, limit);
    } else if constexpr (kStep >= Step::Eval && kStep < Step::Sum) {
      return view<kStep, branch(S, 0), Depth - 1, T>(shape, limit);
    } else if constexpr (std::is_same_v<T, bool>) {
      return condition<kStep, branch(S, 0), Depth - 1>(shape);
    } else if constexpr (kStep < Step::Eval) {
      return arithmetic<kStep, branch(S, 0), Depth - 1, T>(shape, limit);
    } else {
      return reduction<kStep, branch(S, 0), Depth - 1, T>(shape, limit);
    }
  }

  template <int Rank>
  Shape<Rank> anyShape(Index most_elements) {
    const auto extents = randomShape<Rank>(random_, most_elements);
    return eachAxis<Rank>([&](int axis) { return extents[axis]; });
  }

 private:
  static constexpr int kHighestRank = 4;

  // The second of two operands is a leaf half of the time, which keeps trees quick to compile.
  template <Seed S, int Depth>
  static constexpr int kSideDepth = Depth > 0 && branch(S, 9) % 2 == 0 ? 1 : 0;

  template <typename T, int Rank>
  auto leaf(const Shape<Rank>& shape, Index limit) {
    const Index high = std::min<Index>(limit, 100), low = std::numeric_limits<T>::is_signed ? -high : 0;
    Values<Rank> values(shape);
    std::vector<char> bytes(sizeof(T) * static_cast<std::size_t>(values.size()));
    for (Index i = 0; i < values.size(); ++i) {
      values.data()[i] = static_cast<double>(low + below(random_, high - low + 1));
      const auto value = static_cast<T>(static_cast<float>(values.data()[i]));
      std::memcpy(&bytes[sizeof(T) * static_cast<std::size_t>(i)], &value, sizeof(T));
    }
    const Memory& memory = leaves_.emplace_back(gpu_, bytes.size(), sizeof(T) * (random_() % 2 * (random_() % 16)));
    memory.write(bytes.data());
    gpu_.synchronize();
    using Map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Layout, IndexType>>;
    return Grown<Map, Rank>{Map(static_cast<T*>(memory.contents()), shape), std::move(values), textOf(shape)};
  }

  template <Step K, Seed S, int Depth, typename T, int Rank>
  auto arithmetic(const Shape<Rank>& shape, Index limit) {
    const auto first = [&](Index most) { return grow<S, Depth, T>(shape, most); };
    const auto second = [&](Index most) { return grow<branch(S, 1), kSideDepth<S, Depth>, T>(shape, most); };
    constexpr bool kSigned = std::numeric_limits<T>::is_signed;
    if constexpr (K == Step::Cast) {
      using From = std::conditional_t<branch(S, 2) % 6 == 0, bool, AnyNumber<S>>;
      const auto source = grow<S, Depth, From>(shape, limit);
      if constexpr (std::is_same_v<From, bool>) {
        return convert<T>(source, limit == 0 ? 0 : 1);
      } else if constexpr (kSigned || !std::numeric_limits<From>::is_signed) {
        return convert<T>(source);
      } else {
        return convert<T>(apply(
            "abs", [](const auto& x) { return x.abs(); }, source));
      }
    } else if constexpr (K == Step::Abs && kSigned) {
      return apply(
          "abs", [](const auto& x) { return x.abs(); }, first(limit));
    } else if constexpr (K == Step::Negate && kSigned) {
      return apply(
          "-", [](const auto& x) { return -x; }, first(limit));
    } else if constexpr (K == Step::Select) {
      const auto test = grow<branch(S, 2), 1, bool>(shape, 1);
      const auto a = first(limit);
      const auto b = second(limit);
      return join("select", test.expr.select(a.expr, b.expr), (test.values != 0.0).select(a.values, b.values), test, a,
                  b);
    } else {
      const auto root = static_cast<Index>(std::sqrt(static_cast<double>(limit)));
      const Index share = K == Step::Multiply ? root : K == Step::Larger ? limit : limit / 2;
      const auto a = first(K == Step::Multiply || K == Step::Larger ? share : limit - share);
      const auto b = second(share);
      if constexpr (K == Step::Multiply) {
        return apply(
            "*", [](const auto& x, const auto& y) { return x * y; }, a, b);
      } else if constexpr (K == Step::Larger) {
        return apply(
            "cwiseMax", [](const auto& x, const auto& y) { return x.cwiseMax(y); }, a, b);
      } else if constexpr (K == Step::Subtract && kSigned) {
        return apply(
            "-", [](const auto& x, const auto& y) { return x - y; }, a, b);
      } else {
        return apply(
            "+", [](const auto& x, const auto& y) { return x + y; }, a, b);
      }
    }
  }

  template <Step K, Seed S, int Depth, int Rank>
  auto condition(const Shape<Rank>& shape) {
    if constexpr (K >= Step::Sum && Rank < kHighestRank) {
      const Eigen::array<IndexType, 1> axis{pick(Rank + 1)};
      const auto x = grow<S, Depth, bool>(withAxis(shape, axis[0], 6), 1);
      if constexpr (S % 2 == 0) {
        return join("any", x.expr.any(axis), x.values.maximum(axis), x);
      } else {
        return join("all", x.expr.all(axis), x.values.minimum(axis), x);
      }
    } else {
      const auto a = grow<S, Depth, AnyNumber<S>>(shape, 50);
      const auto b = leaf<AnyNumber<S>>(shape, 5);
      return apply(
          "<", [](const auto& x, const auto& y) { return x < y; }, a, b);
    }
  }

  template <Step K, Seed S, int Depth, typename T, int Rank>
  auto view(const Shape<Rank>& shape, Index limit) {
    const auto operand = [&](const auto& its_shape) { return grow<S, Depth, T>(its_shape, limit); };
    const IndexType room = shape.TotalSize() * 4 < most_elements_ ? 3 : 1;
    const IndexType axis = pick(Rank);
    if constexpr (K == Step::Slice) {
      const auto start = eachAxis<Rank>([&](int) { return pick(room); });
      const auto whole = eachAxis<Rank>([&](int i) { return start[i] + shape[i] + pick(room); });
      return apply(
          "slice" + textOf(start), [&](const auto& x) { return x.slice(start, shape); }, operand(whole));
    } else if constexpr (K == Step::Stride) {
      const auto steps = eachAxis<Rank>([&](int i) { return i == axis ? 1 + pick(room) : 1; });
      const auto whole = eachAxis<Rank>([&](int i) { return shape[i] * steps[i] - pick(steps[i]); });
      return apply(
          "stride" + textOf(steps), [&](const auto& x) { return x.stride(steps); }, operand(whole));
    } else if constexpr (K == Step::Reverse) {
      Eigen::array<bool, Rank> flips{};
      for (int i = 0; i < Rank; ++i) flips[i] = i == axis || pick(3) == 0;
      return apply(
          "reverse", [&](const auto& x) { return baseOf(x).reverse(flips); }, operand(shape));
    } else if constexpr (K == Step::Shuffle) {
      const auto axes = randomAxes<Rank>(random_, Rank);
      const auto order = eachAxis<Rank>([&](int i) { return axes[i]; });
      Shape<Rank> source;
      for (int i = 0; i < Rank; ++i) source[order[i]] = shape[i];
      return apply(
          "shuffle" + textOf(order), [&](const auto& x) { return x.shuffle(order); }, operand(source));
    } else if constexpr (K == Step::Broadcast) {
      const auto source = eachAxis<Rank>([&](int i) { return pick(2) == 0 ? shape[i] : factorOf(shape[i]); });
      const auto times = eachAxis<Rank>([&](int i) { return shape[i] / source[i]; });
      return apply(
          "broadcast" + textOf(times), [&](const auto& x) { return baseOf(x).broadcast(times); }, operand(source));
    } else if constexpr (K == Step::Chip && Rank < kHighestRank) {
      const IndexType dropped = pick(Rank + 1);
      const auto source = withAxis(shape, dropped, 4);
      const IndexType place = pick(source[dropped]);
      return apply(
          "chip", [&](const auto& x) { return x.chip(place, dropped); }, operand(source));
    } else if constexpr (K == Step::Pad) {
      Eigen::array<std::pair<IndexType, IndexType>, Rank> margins{};
      const auto source = eachAxis<Rank>([&](int i) {
        margins[i] = {pick(std::min<Index>((shape[i] + 1) / 2, 4)), pick(std::min<Index>(shape[i] / 2 + 1, 3))};
        return shape[i] - margins[i].first - margins[i].second;
      });
      return apply(
          "pad", [&](const auto& x) { return x.pad(margins); }, operand(source));
    } else if constexpr (K == Step::Concatenate) {  // it is sliced where its axis is too short to be cut
      Shape<Rank> left = shape, right = shape;
      left[axis] = 1 + pick(shape[axis] - 1);
      right[axis] = std::max<IndexType>(shape[axis] - left[axis], 1);
      const auto a = operand(left);
      const auto b = grow<branch(S, 1), kSideDepth<S, Depth>, T>(right, limit);
      return apply(
          "concatenate",
          [&](const auto& x, const auto& y) { return x.concatenate(y, axis).slice(Shape<Rank>(), shape); }, a, b);
    } else if constexpr (K == Step::Eval) {
      const auto x = operand(shape);
      return join("eval", x.expr.eval(), x.values, x);
    } else {
      constexpr int kOther = 1 + static_cast<int>(branch(S, 3) % kHighestRank);
      IndexType rest = shape.TotalSize();
      const auto source = eachAxis<kOther>([&](int i) {
        const IndexType extent = i + 1 == kOther ? rest : factorOf(rest);
        return rest /= extent, extent;
      });
      return apply(
          "reshape" + textOf(shape), [&](const auto& x) { return x.reshape(shape); }, operand(source));
    }
  }

  template <Step K, Seed S, int Depth, typename T, int Rank>
  auto reduction(const Shape<Rank>& shape, Index limit) {
    if constexpr (K == Step::Centre && std::numeric_limits<T>::is_signed) {
      const Eigen::array<IndexType, 1> axis{pick(Rank)};
      const auto kept = eachAxis<Rank>([&](int i) { return i == axis[0] ? 1 : shape[i]; });
      const auto times = eachAxis<Rank>([&](int i) { return shape[i] / kept[i]; });
      const auto x = grow<S, std::min(Depth, 1), T>(shape, limit / 2);
      const auto largest = apply(
          "maximum", [&](const auto& v) { return v.maximum(axis); }, x);
      return apply(
          "centre", [&](const auto& v, const auto& m) { return v - m.reshape(kept).broadcast(times); }, x, largest);
    } else if constexpr (K >= Step::Scan || Rank == kHighestRank) {
      IndexType axis = pick(Rank);
      for (int i = 0; i < Rank && shape[axis] > limit; ++i) axis = (axis + 1) % Rank;
      const bool exclusive = pick(2) == 0;
      return apply(
          "cumsum " + std::to_string(axis), [&](const auto& x) { return x.cumsum(axis, exclusive); },
          grow<S, Depth, T>(shape, limit / shape[axis]));
    } else {
      const Eigen::array<IndexType, 1> axis{pick(Rank + 1)};
      const auto source = withAxis(shape, axis[0], K == Step::Extreme ? most_elements_ : limit);
      const std::string along = " " + std::to_string(axis[0]);
      if constexpr (K == Step::Sum) {
        return apply(
            "sum" + along, [&](const auto& x) { return x.sum(axis); },
            grow<S, Depth, T>(source, limit / source[axis[0]]));
      } else if constexpr (K == Step::Extreme) {
        return apply(
            "minimum" + along, [&](const auto& x) { return x.minimum(axis); }, grow<S, Depth, T>(source, limit));
      } else {
        const auto x = grow<S, Depth, AnyNumber<S>>(source, 1000);
        return convert<T>(apply(
            "argmax" + along, [&](const auto& v) { return v.argmax(axis[0]); }, x));
      }
    }
  }

  // A broadcast or a reversal hides the member that would make another.
  template <typename Expr>
  static const auto& baseOf(const Eigen::TensorBase<Expr, Eigen::ReadOnlyAccessors>& x) {
    return x;
  }

  template <typename Expr, typename Reference, typename... Operands>
  static auto join(const std::string& name, const Expr& expr, const Reference& reference, const Operands&... operands) {
    constexpr int kRank = Eigen::internal::traits<Expr>::NumDimensions;
    return Grown<Expr, kRank>{expr, onCpuDevice<kRank>(reference), name + "[" + (... + (operands.text + " ")) + "]"};
  }

  template <typename Operation, typename... Operands>
  static auto apply(const std::string& name, const Operation& operation, const Operands&... operands) {
    return join(name, operation(operands.expr...), operation(viewOf(operands.values)...), operands...);
  }

  template <typename T, typename Source>
  static auto convert(const Source& x) {
    return join("cast", x.expr.template cast<T>(), x.values, x);
  }
  template <typename T, typename Source>
  static auto convert(const Source& x, int factor) {
    return apply(
        "*", [&](const auto& v) { return v * static_cast<ScalarOf<decltype(v)>>(factor); }, convert<T>(x));
  }

  template <int Rank>
  static Eigen::TensorMap<Values<Rank>> viewOf(const Values<Rank>& values) {
    return {const_cast<double*>(values.data()), values.dimensions()};
  }

  // One element at a time: Eigen's blocks and packets would double the time to compile.
  template <int Rank, typename Expr>
  static Values<Rank> onCpuDevice(const Expr& expr) {
    const Eigen::DefaultDevice cpu;
    Eigen::TensorEvaluator<const Expr, Eigen::DefaultDevice> evaluator(expr, cpu);
    evaluator.evalSubExprsIfNeeded(nullptr);
    Values<Rank> values(eachAxis<Rank>([&](int axis) { return evaluator.dimensions()[axis]; }));
    for (IndexType i = 0; i < values.size(); ++i) values.data()[i] = static_cast<double>(evaluator.coeff(i));
    evaluator.cleanup();
    return values;
  }

  template <int Rank, typename Extent>
  static Shape<Rank> eachAxis([[maybe_unused]] const Extent& extent) {
    Shape<Rank> shape;
    if constexpr (Rank > 0) {
      for (int axis = 0; axis < Rank; ++axis) shape[axis] = static_cast<IndexType>(extent(axis));
    }
    return shape;
  }

  // The new axis has a length between 1 and `longest`, of any order of magnitude that memory allows.
  template <int Rank>
  Shape<Rank + 1> withAxis(const Shape<Rank>& shape, IndexType axis, Index longest) {
    const Index length =
        randomShape<1>(random_, std::max<Index>(std::min(longest, most_elements_ / shape.TotalSize()), 1))[0];
    return eachAxis<Rank + 1>([&](int i) { return i == axis ? length : Index{shape[i < axis ? i : i - 1]}; });
  }

  IndexType pick(Index count) { return static_cast<IndexType>(below(random_, std::max<Index>(count, 1))); }
  IndexType factorOf(IndexType number) { return std::gcd(number, static_cast<IndexType>(1 + pick(60))); }

  template <int Rank>
  static std::string textOf(const Shape<Rank>& shape) {
    return testing::PrintToString(std::vector<Index>(&shape[0], &shape[0] + Rank));
  }

  const Eigen::GpuDevice& gpu_;
  Random& random_;
  Index most_elements_;
  std::deque<Memory> leaves_;
};

}  // namespace test::trees
