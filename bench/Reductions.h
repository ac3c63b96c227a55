// The workloads that reduce.
#pragma once

#include "Data.h"

namespace bench {

// Some of a row-major tensor's axes, slowest first.
struct AxisSet {
  std::vector<Index> extents;
  std::vector<Index> strides;
  Index count = 1;

  Index offsetOf(Index i) const {
    Index offset = 0;
    for (std::size_t axis = extents.size(); axis-- > 1; i /= extents[axis]) offset += i % extents[axis] * strides[axis];
    return extents.empty() ? 0 : offset + i * strides[0];
  }

  void add(const Workload& w, Index axis) {
    extents.push_back(w.shape[axis]);
    strides.push_back(std::accumulate(w.shape.begin() + axis + 1, w.shape.end(), Index{1}, std::multiplies<>()));
    count *= w.shape[axis];
  }
};

template <std::size_t Count, std::size_t Rank>
Eigen::array<Index, Count> firstOf(const Eigen::array<Index, Rank>& numbers) {
  Eigen::array<Index, Count> first{};
  if constexpr (Count > 0) std::copy_n(&numbers[0], Count, &first[0]);
  return first;
}

// A rank is fixed at compile time. Our kernels do not depend on it, so shapes are padded with axes of length one to the
// rank `Padded`. Stock Eigen's do, so it gets the true one. Calls `use(that rank as a constant)`.
template <std::size_t Padded, typename Use>
void atTimedRank([[maybe_unused]] std::size_t rank, const Use& use) {
#if defined(BENCH_STOCK_EIGEN)
  if (rank == 1) return use(std::integral_constant<std::size_t, 1>());
  if (rank == 2) return use(std::integral_constant<std::size_t, 2>());
  if (rank == 3) return use(std::integral_constant<std::size_t, 3>());
  if (rank == 4) return use(std::integral_constant<std::size_t, 4>());
  throw Unsupported("stock Eigen is timed up to rank 4");
#else
  use(std::integral_constant<std::size_t, Padded>());
#endif
}

// Padded to four kept axes and four reduced ones.
struct Reduction {
  static constexpr std::size_t kHalf = 4;

  explicit Reduction(const Workload& w) {
    for (Index axis = 0; axis < static_cast<Index>(w.shape.size()); ++axis) {
      (std::count(w.axes.begin(), w.axes.end(), axis) != 0 ? reduced : kept).add(w, axis);
    }
    if (kept.extents.size() > kHalf || reduced.extents.size() > kHalf) {
      throw Unsupported("the benchmark keeps at most four axes and reduces at most four");
    }
    for (std::size_t i = 0; i < 2 * kHalf; ++i) shape[i] = i < w.shape.size() ? w.shape[i] : 1;
    for (std::size_t i = 0; i < kHalf; ++i) {
      axes[i] = i < w.axes.size() ? w.axes[i] : static_cast<Index>(w.shape.size() + i - w.axes.size());
      result_shape[i] = i < kept.extents.size() ? kept.extents[i] : 1;
    }
  }

  // Calls `use(shape, axes, shape of the result)`.
  template <typename Use>
  void withShapes(const Use& use) const {
    atTimedRank<2 * kHalf>(kept.extents.size() + reduced.extents.size(), [&](auto rank) {
      atTimedRank<kHalf>(reduced.extents.size(), [&](auto count) {
        constexpr std::size_t kRank = decltype(rank)::value;
        constexpr std::size_t kCount = decltype(count)::value;
        if constexpr (kCount <= kRank)
          use(firstOf<kRank>(shape), axesOf(kRank, firstOf<kCount>(axes)), firstOf<kRank - kCount>(result_shape));
      });
    });
  }

  // Calls `visit(flat index)` for the elements of one output.
  template <typename Visit>
  void forEach(Index output, const Visit& visit) const {
    const Index start = kept.offsetOf(output);
    const Index inner = reduced.extents.empty() ? 1 : reduced.extents.back();
    const Index step = reduced.extents.empty() ? 0 : reduced.strides.back();
    for (Index line = 0; line < reduced.count; line += inner) {
      const Index first = start + reduced.offsetOf(line);
      for (Index i = 0; i < inner; ++i) visit(first + i * step);
    }
  }

  template <typename Term>
  auto sum(Index output, const Term& term) const {
    decltype(term(0)) total = 0;
    forEach(output, [&](Index i) { total += term(i); });
    return total;
  }

  AxisSet kept;
  AxisSet reduced;
  Eigen::array<Index, 2 * kHalf> shape{};
  Eigen::array<Index, kHalf> axes{};
  Eigen::array<Index, kHalf> result_shape{};
};

// `expression(x, axes)` builds the reduction, and `expected(reduction, input, output index)` is its right value.
template <typename T, typename Result = T, typename Expression, typename Expected>
Measurement timeReduction(const Workload& w, Harness& harness, const Expression& expression, const Expected& expected) {
  const Reduction r(w);
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<Result> y(harness.gpu(), r.kept.count);
  const auto assign = [&](const auto& shape, const auto& axes, const auto& result) {
    y.as(result).device(harness.gpu()) = expression(x.as(shape), axes);
  };
  return measure(
      harness, x.bytes(), y, [&] { r.withShapes(assign); }, [&](Index output) { return expected(r, input, output); });
}

template <typename T>
Wide<T> sumOf(const Reduction& r, const Input<T>& x, Index output) {
  return r.sum(output, [&](Index i) { return x[i]; });
}

// The largest element of an output, and its place among them.
template <typename T>
std::pair<double, Index> largestOf(const Reduction& r, const Input<T>& x, Index output) {
  std::pair<double, Index> best{-1, 0};
  Index place = 0;
  r.forEach(output, [&](Index i) {
    if (x[i] > best.first) best = {x[i], place};
    ++place;
  });
  return best;
}

template <typename T>
Measurement timeSum(const Workload& w, Harness& harness) {
  return timeReduction<T>(
      w, harness, [](const auto& x, const auto& axes) { return x.sum(axes); }, sumOf<T>);
}

template <typename T>
Measurement timeMean(const Workload& w, Harness& harness) {
  return timeReduction<T>(
      w, harness, [](const auto& x, const auto& axes) { return x.mean(axes); },
      [](const Reduction& r, const Input<T>& x, Index o) { return sumOf(r, x, o) / double(r.reduced.count); });
}

template <typename T>
Measurement timeMax(const Workload& w, Harness& harness) {
  return timeReduction<T>(
      w, harness, [](const auto& x, const auto& axes) { return x.maximum(axes); },
      [](const Reduction& r, const Input<T>& x, Index o) { return largestOf(r, x, o).first; });
}

template <typename T>
Measurement timeAny(const Workload& w, Harness& harness) {
  return timeReduction<T, bool>(
      w, harness, [](const auto& x, const auto& axes) { return x.any(axes); }, sumOf<T>);
}

template <typename T>
Measurement timeArgmax(const Workload& w, Harness& harness) {
  if (w.axes.size() != 1) throw Unsupported("argmax takes one axis");
  const Reduction r(w);
  const Index inner = r.reduced.strides[0];
  const Index outer = r.kept.count / inner;
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<Index> y(harness.gpu(), r.kept.count);
  const auto call = [&] {
    if (w.shape.size() == 1) {
      y.as(Eigen::array<Index, 0>{}).device(harness.gpu()) = x.flat().argmax();
    } else {
      y.as(Eigen::array<Index, 2>{outer, inner}).device(harness.gpu()) =
          x.as(Eigen::array<Index, 3>{outer, r.reduced.count, inner}).argmax(1);
    }
  };
  return measure(harness, x.bytes(), y, call, [&](Index o) { return largestOf(r, input, o).second; });
}

template <typename T>
Measurement timeSquaredDistance(const Workload& w, Harness& harness) {
  const Reduction r(w);
  const Input<T> first{1, w.size()};
  const Input<T> second{2, w.size()};
  const Buffer<T> a(harness.gpu(), first);
  const Buffer<T> b(harness.gpu(), second);
  const Buffer<T> y(harness.gpu(), r.kept.count);
  const auto term = [&](Index i) { return (first[i] - second[i]) * (first[i] - second[i]); };
  const auto assign = [&](const auto& shape, const auto& axes, const auto& result) {
    y.as(result).device(harness.gpu()) = (a.as(shape) - b.as(shape)).square().sum(axes);
  };
  return measure(
      harness, a.bytes() + b.bytes(), y, [&] { r.withShapes(assign); }, [&](Index o) { return r.sum(o, term); }, 1);
}

#if !defined(BENCH_STOCK_EIGEN)
// The sum with every element asserted to be finite, to set beside the plain one.
template <typename T>
Measurement timeCheckedSum(const Workload& w, Harness& harness) {
  return timeReduction<T>(
      w, harness, [](const auto& x, const auto& axes) { return Eigen::contrib::checkFinite(x).sum(axes); }, sumOf<T>);
}

template <typename T>
Measurement timeVariance(const Workload& w, Harness& harness) {
  return timeReduction<T>(
      w, harness, [](const auto& x, const auto& axes) { return Eigen::contrib::variance(x, axes); },
      [](const Reduction& r, const Input<T>& x, Index o) {
        const double mean = sumOf(r, x, o) / double(r.reduced.count);
        return r.sum(o, [&](Index i) { return (x[i] - mean) * (x[i] - mean); }) / double(r.reduced.count);
      });
}
#endif

}  // namespace bench
