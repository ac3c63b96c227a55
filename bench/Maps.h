// The workloads whose output is as large as their input.
#pragma once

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

  template <typename PerRow>
  auto spread(const PerRow& e) const {
    return e.reshape(Eigen::array<Index, 2>{rows, 1}).broadcast(Eigen::array<Index, 2>{1, columns});
  }

  // The mean of `term(row, element)` in each row.
  template <typename Term>
  std::vector<double> rowMeans(const Term& term) const {
    std::vector<double> means(static_cast<std::size_t>(rows));
    inParallel(rows, [&](Index begin, Index end) {
      for (Index i = begin * columns; i < end * columns; ++i) {
        means[i / columns] += term(i / columns, input[i]) / static_cast<double>(columns);
      }
    });
    return means;
  }

  Index columns;
  Index rows;
  Input<T> input;
  Buffer<T> in;
  Buffer<T> out;
};

inline Eigen::array<Index, 1> rowAxis(const Workload& w) {
  if (w.axes != std::vector<Index>{static_cast<Index>(w.shape.size()) - 1}) {
    throw Unsupported("the benchmark runs " + w.op + " over the last axis only");
  }
  return {1};
}

template <typename T, typename Call>
Measurement measureSoftmax(const MatrixMap<T>& m, Harness& harness, const Call& call) {
  const std::vector<double> means = m.rowMeans([](Index, double x) { return std::exp(x); });
  const auto expected = [&](Index i) { return std::exp(m.input[i]) / means[i / m.columns] / double(m.columns); };
  return measure(harness, m.in.bytes(), m.out, call, expected, static_cast<double>((std::numeric_limits<T>::min)()));
}

template <typename T>
Measurement timeSoftmax(const Workload& w, Harness& harness) {
  const auto row = rowAxis(w);
  const MatrixMap<T> m(w, harness);
  return measureSoftmax(m, harness, [&] {
    const auto e = (m.x() - m.spread(m.x().maximum(row).eval())).exp();
    m.y().device(harness.gpu()) = e / m.spread(e.sum(row).eval());
  });
}

#if !defined(BENCH_STOCK_EIGEN)
template <typename T>
Measurement timeContribSoftmax(const Workload& w, Harness& harness) {
  const auto row = rowAxis(w);
  const MatrixMap<T> m(w, harness);
  return measureSoftmax(m, harness, [&] { m.y().device(harness.gpu()) = Eigen::contrib::softmax(m.x(), row); });
}
#endif

template <typename T>
Measurement timeLayerNorm(const Workload& w, Harness& harness) {
  constexpr float kEpsilon = 1e-5f;
  const auto row = rowAxis(w);
  const MatrixMap<T> m(w, harness);
  const auto call = [&] {
    const auto c = m.x() - m.spread(m.x().mean(row).eval());
    m.y().device(harness.gpu()) = c * m.spread((c.square().mean(row) + T(kEpsilon)).rsqrt().eval());
  };
  const std::vector<double> means = m.rowMeans([](Index, double x) { return x; });
  const std::vector<double> variances = m.rowMeans([&](Index r, double x) { return (x - means[r]) * (x - means[r]); });
  const auto expected = [&](Index i) {
    return (m.input[i] - means[i / m.columns]) / std::sqrt(variances[i / m.columns] + kEpsilon);
  };
  // In a short row the deviation can be tiny, and it magnifies the rounding of the mean.
  return measure(harness, m.in.bytes(), m.out, call, expected, 1 + 64 / static_cast<double>(m.columns));
}

template <typename T>
Measurement timeBiasRelu(const Workload& w, Harness& harness) {
  const MatrixMap<T> m(w, harness);
  const Input<T> biases{2, m.columns};
  const Buffer<T> bias(harness.gpu(), biases);
  const auto call = [&] {
    const auto spread = bias.as(Eigen::array<Index, 2>{1, m.columns}).broadcast(Eigen::array<Index, 2>{m.rows, 1});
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
Measurement timeCumsum(const Workload& w, Harness& harness) {
  if (w.axes.size() != 1) throw Unsupported("cumsum takes one axis");
  const Reduction r(w);
  const Index inner = r.reduced.strides[0];
  const Eigen::array<Index, 3> shape{r.kept.count / inner, r.reduced.count, inner};
  const MatrixMap<T> m(w, harness);
  std::vector<Wide<T>> sums(static_cast<std::size_t>(w.size()));
  inParallel(shape[0], [&](Index begin, Index end) {
    for (Index line = begin * shape[1]; line < end * shape[1]; ++line) {
      const bool starts = line % shape[1] == 0;
      for (Index i = line * inner; i < (line + 1) * inner; ++i) sums[i] = m.input[i] + (starts ? 0 : sums[i - inner]);
    }
  });
  return measure(
      harness, m.in.bytes(), m.out, [&] { m.out.as(shape).device(harness.gpu()) = m.in.as(shape).cumsum(1); },
      [&](Index i) { return sums[i]; });
}

template <typename T>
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
  return measure(
      harness, m.in.bytes(), m.out, [&] { m.out.as(shuffled).device(harness.gpu()) = m.in.as(shape).shuffle(order); },
      [&](Index i) { return m.input[sources.offsetOf(i)]; });
}

}  // namespace bench
