// The workloads whose output is as large as their input.
#pragma once

#include <optional>

#include "Reductions.h"

namespace bench {

// A matrix in, and one of its shape out. The last axis gives the columns.
template <typename T>
struct MatrixMap {
  MatrixMap(const Workload& w, Harness& harness)
      : columns(w.shape.back()),
        rows(w.size() / columns),
        input{1, w.size()},
        in(harness.gpu(), input),
        out(harness.gpu(), w.size()) {}

  auto x() const { return in.as(Eigen::array<Index, 2>{rows, columns}); }
  auto y() const { return out.as(Eigen::array<Index, 2>{rows, columns}); }

  Index columns;
  Index rows;
  Input<T> input;
  Buffer<T> in;
  Buffer<T> out;
};

// A tensor as outer x length x inner, where the workload's one axis is the middle one.
struct Lines {
  explicit Lines(const Workload& w) {
    if (w.axes.size() != 1) throw Unsupported(w.op + " takes one axis");
    const Reduction r(w);
    shape = {r.kept.count / r.reduced.strides[0], r.reduced.count, r.reduced.strides[0]};
  }

  Index lineOf(Index i) const { return i / (shape[1] * shape[2]) * shape[2] + i % shape[2]; }

  // Calls `use(shape, spread)`, where `spread(e)` repeats a value for each line along it. Stock Eigen is much faster
  // without an inner axis of length one.
  template <typename Use>
  void withShape(const Use& use) const {
    const auto at = [&](auto rank) {
      constexpr std::size_t kRank = decltype(rank)::value;
      const auto kept = firstOf<kRank>(Eigen::array<Index, 3>{shape[0], 1, shape[2]});
      const auto counts = firstOf<kRank>(Eigen::array<Index, 3>{1, shape[1], 1});
      use(firstOf<kRank>(shape), [&](const auto& e) { return e.reshape(laidOut(kept)).broadcast(laidOut(counts)); });
    };
#if defined(BENCH_STOCK_EIGEN)
    if (shape[2] == 1) return at(std::integral_constant<std::size_t, 2>());
#endif
    at(std::integral_constant<std::size_t, 3>());
  }

  // Calls `visit(i, line, whether it is the line's first)` for each element, each line in order and on one thread.
  template <typename Visit>
  void forEach(const Visit& visit) const {
    constexpr Index kAtOnce = 64;  // adjacent lines
    const Index bands = (shape[2] + kAtOnce - 1) / kAtOnce;
    inParallel(shape[0] * bands, [&](Index begin, Index end) {
      for (Index task = begin; task < end; ++task) {
        const Index outer = task / bands;
        const Index first = task % bands * kAtOnce;
        for (Index along = 0; along < shape[1]; ++along) {
          for (Index inner = first; inner < std::min(first + kAtOnce, shape[2]); ++inner) {
            visit((outer * shape[1] + along) * shape[2] + inner, outer * shape[2] + inner, along == 0);
          }
        }
      }
    });
  }

  // The mean of `term(i, line)` along each line.
  template <typename Term>
  std::vector<double> means(const Term& term) const {
    std::vector<double> result(static_cast<std::size_t>(shape[0] * shape[2]));
    forEach([&](Index i, Index line, bool) { result[line] += term(i, line) / static_cast<double>(shape[1]); });
    return result;
  }

  Eigen::array<Index, 3> shape{};
  Eigen::array<Index, 1> axis{1};
};

// `softmax(x, axis, spread)` builds the expression.
template <typename T, typename Softmax>
Measurement measureSoftmax(const Workload& w, Harness& harness, const Softmax& softmax) {
  const Lines lines(w);
  const MatrixMap<T> m(w, harness);
  const std::vector<double> means = lines.means([&](Index i, Index) { return std::exp(m.input[i]); });
  if (static_cast<double>(lines.shape[1]) * std::exp(1.0) > static_cast<double>((std::numeric_limits<T>::max)())) {
    throw Unsupported("the sum would overflow " + w.type);
  }
  const auto assign = [&](const auto& shape, const auto& spread) {
    m.out.as(shape).device(harness.gpu()) = softmax(m.in.as(shape), lines.axis, spread);
  };
  return measure(
      harness, m.in.bytes(), m.out, [&] { lines.withShape(assign); },
      [&](Index i) { return std::exp(m.input[i]) / means[lines.lineOf(i)] / static_cast<double>(lines.shape[1]); },
      static_cast<double>((std::numeric_limits<T>::min)()));
}

template <typename T>
Measurement timeSoftmax(const Workload& w, Harness& harness) {
  return measureSoftmax<T>(w, harness, [](const auto& x, const auto& axis, const auto& spread) {
    const auto e = (x - spread(x.maximum(axis).eval())).exp();
    return e / spread(e.sum(axis).eval());
  });
}

#if !defined(BENCH_STOCK_EIGEN)
template <typename T>
Measurement timeContribSoftmax(const Workload& w, Harness& harness) {
  return measureSoftmax<T>(
      w, harness, [](const auto& x, const auto& axis, const auto&) { return Eigen::contrib::softmax(x, axis); });
}
#endif

// With `Affine`, each place along a line has a scale and a shift.
template <typename T, bool Affine = false>
Measurement timeLayerNorm(const Workload& w, Harness& harness) {
  constexpr float kEpsilon = 1e-5f;
  const Lines lines(w);
  const MatrixMap<T> m(w, harness);
  const Input<T> scales{2, lines.shape[1]}, shifts{3, lines.shape[1]};
  std::optional<Buffer<T>> scale, shift;
  if (Affine) scale.emplace(harness.gpu(), scales), shift.emplace(harness.gpu(), shifts);
  const auto assign = [&](const auto& shape, const auto& spread) {
    const auto x = m.in.as(shape);
    const auto c = x - spread(x.mean(lines.axis).eval());
    const auto normal = c * spread((c.square().mean(lines.axis) + T(kEpsilon)).rsqrt().eval());
    if constexpr (Affine) {
      const Eigen::array<Index, 3> line{1, shape[1], 1}, counts{shape[0], 1, shape[2]};
      m.out.as(shape).device(harness.gpu()) =
          normal * scale->as(line).broadcast(counts) + shift->as(line).broadcast(counts);
    } else {
      m.out.as(shape).device(harness.gpu()) = normal;
    }
  };
  const auto call = [&] { lines.withShape(assign); };
  // The expression rounds each mean to T.
  std::vector<double> means = lines.means([&](Index i, Index) { return m.input[i]; });
  for (double& mean : means) mean = static_cast<double>(static_cast<T>(mean));
  const std::vector<double> variances =
      lines.means([&](Index i, Index line) { return std::pow(m.input[i] - means[line], 2); });
  const auto expected = [&](Index i) {
    const double normal = (m.input[i] - means[lines.lineOf(i)]) / std::sqrt(variances[lines.lineOf(i)] + kEpsilon);
    const Index place = i / lines.shape[2] % lines.shape[1];
    return Affine ? normal * scales[place] + shifts[place] : normal;
  };
  // In a short line the deviation can be tiny, and it magnifies the rounding of the mean.
  return measure(harness, m.in.bytes(), m.out, call, expected, 1 + 64 / static_cast<double>(lines.shape[1]));
}

template <typename T>
Measurement timeBiasRelu(const Workload& w, Harness& harness) {
  const MatrixMap<T> m(w, harness);
  const Input<T> biases{2, m.columns};
  const Buffer<T> bias(harness.gpu(), biases);
  const auto call = [&] {
    const auto spread =
        bias.as(Eigen::array<Index, 2>{1, m.columns}).broadcast(laidOut(Eigen::array<Index, 2>{m.rows, 1}));
    m.y().device(harness.gpu()) = (m.x() + spread).cwiseMax(T(0.5f));
  };
  return measure(harness, m.in.bytes() + bias.bytes(), m.out, call,
                 [&](Index i) { return std::max(m.input[i] + biases[i % m.columns], 0.5); });
}

template <typename T>
Measurement timeMultiplyAdd(const Workload& w, Harness& harness) {
  const MatrixMap<T> m(w, harness);
  const Input<T> factors{2, w.size()};
  const Input<T> terms{3, w.size()};
  const Buffer<T> b(harness.gpu(), factors);
  const Buffer<T> c(harness.gpu(), terms);
  return measure(
      harness, 3 * m.in.bytes(), m.out, [&] { m.out.flat().device(harness.gpu()) = m.in.flat() * b.flat() + c.flat(); },
      [&](Index i) { return m.input[i] * factors[i] + terms[i]; }, 1);
}

template <typename T>
std::vector<Wide<T>> runningSums(const Input<T>& input, const Lines& lines) {
  std::vector<Wide<T>> sums(static_cast<std::size_t>(input.size));
  lines.forEach([&](Index i, Index, bool first) { sums[i] = input[i] + (first ? 0 : sums[i - lines.shape[2]]); });
  return sums;
}

template <typename T>
Measurement timeCumsum(const Workload& w, Harness& harness) {
  const Lines lines(w);
  const MatrixMap<T> m(w, harness);
  const std::vector<Wide<T>> sums = runningSums(m.input, lines);
  return measure(
      harness, m.in.bytes(), m.out,
      [&] { m.out.as(lines.shape).device(harness.gpu()) = m.in.as(lines.shape).cumsum(1); },
      [&](Index i) { return sums[i]; });
}

// The axis is counted as before the transposing.
template <typename T>
Measurement timeCumsumOfTranspose(const Workload& w, Harness& harness) {
  if (w.shape.size() != 2) throw Unsupported(w.op + " takes a matrix");
  const Lines lines(w);
  const MatrixMap<T> m(w, harness);
  const std::vector<Wide<T>> sums = runningSums(m.input, lines);
  const auto call = [&] {
    m.out.as(Eigen::array<Index, 2>{m.columns, m.rows}).device(harness.gpu()) =
        m.x().shuffle(Eigen::array<Index, 2>{1, 0}).cumsum(1 - w.axes[0]);
  };
  return measure(harness, m.in.bytes(), m.out, call,
                 [&](Index i) { return sums[i % m.rows * m.columns + i / m.rows]; });
}

// With `Adds`, another tensor is added to the shuffled one.
template <typename T, bool Adds = false>
Measurement timeShuffle(const Workload& w, Harness& harness) {
  constexpr std::size_t kRank = 8;
  if (w.axes.size() != w.shape.size() || w.shape.size() > kRank) {
    throw Unsupported("shuffle takes every axis, and the benchmark at most eight");
  }
  Eigen::array<Index, kRank> shape{};
  Eigen::array<Index, kRank> order{};
  Eigen::array<Index, kRank> shuffled{};
  AxisSet sources;
  for (std::size_t i = 0; i < kRank; ++i) {
    const bool given = i < w.shape.size();
    shape[i] = given ? w.shape[i] : 1;
    order[i] = given ? w.axes[i] : static_cast<Index>(i);
    shuffled[i] = given ? w.shape[w.axes[i]] : 1;
    if (given) sources.add(w, w.axes[i]);
  }
  const MatrixMap<T> m(w, harness);
  const Input<T> terms{2, Adds ? w.size() : 1};
  const Buffer<T> b(harness.gpu(), terms);
  const auto call = [&] {
    atTimedRank<kRank>(w.shape.size(), [&](auto rank) {
      const auto x = m.in.as(firstOf<rank()>(shape));
      const auto moved = x.shuffle(laidOut(axesOf(rank(), firstOf<rank()>(order))));
      if constexpr (Adds) {
        m.out.as(firstOf<rank()>(shuffled)).device(harness.gpu()) = moved + b.as(firstOf<rank()>(shuffled));
      } else {
        m.out.as(firstOf<rank()>(shuffled)).device(harness.gpu()) = moved;
      }
    });
  };
  return measure(harness, (Adds ? 2 : 1) * m.in.bytes(), m.out, call,
                 [&](Index i) { return m.input[sources.offsetOf(i)] + (Adds ? terms[i] : 0); });
}

#if !defined(BENCH_STOCK_EIGEN)
// Takes the mean over any axes off each element, as a batch norm starts.
template <typename T>
Measurement timeCentre(const Workload& w, Harness& harness) {
  const Reduction r(w);
  const MatrixMap<T> m(w, harness);
  std::vector<double> means(static_cast<std::size_t>(w.size()));
  inParallel(r.kept.count, [&](Index begin, Index end) {
    for (Index output = begin; output < end; ++output) {
      const double mean = sumOf(r, m.input, output) / static_cast<double>(r.reduced.count);
      r.forEach(output, [&](Index i) { means[i] = mean; });
    }
  });
  const auto assign = [&](const auto& shape, const auto& axes, const auto& /*result*/) {
    const auto x = m.in.as(shape);
    m.out.as(shape).device(harness.gpu()) = x - Eigen::contrib::spread(x.mean(axes));
  };
  return measure(
      harness, m.in.bytes(), m.out, [&] { r.withShapes(assign); }, [&](Index i) { return m.input[i] - means[i]; }, 1);
}
#endif

}  // namespace bench
