// The rows of functions.tsv, in our spelling. peers/signatures.py gives each its inputs and its numbers, the axis
// first.
#pragma once

#include "Job.h"

namespace driven {

template <typename T>
const Tensor<3, T>& linesOf(Job& job, std::size_t n = 0) {
  return job.lines<T>(n, job.numbers.at(0));
}

template <typename T>
void assignSumAndProduct(Job& job) {
  const auto &a = linesOf<T>(job), &b = linesOf<T>(job, 1);
  job.call = [&, &sum = job.result<3, T>(a.dimensions()), &product = job.result<3, T>(a.dimensions())] {
    tie(sum, product).device(job.gpu) = std::make_tuple(a + b, a * b);
  };
}

template <typename T>
SetUps coefficientWise() {
  return {
      {"along", [](Job& job) { job.assign(linesOf<T>(job) + along(job.input<1, T>(1), 1)); }},
      {"scalar", [](Job& job) { job.assign(linesOf<T>(job) - along(job.input<0, T>(2)) * linesOf<T>(job, 1)); }},
      {"tie", assignSumAndProduct<T>},
      {"arange", [](Job& job) { job.assign(arange<Index, Eigen::RowMajor>(job.numbers.at(1))); }},
      {"erfgelu", [](Job& job) { job.assign(erfGelu(linesOf<T>(job))); }},
      {"tanhgelu", [](Job& job) { job.assign(tanhGelu(linesOf<T>(job))); }},
      {"silu", [](Job& job) { job.assign(silu(linesOf<T>(job))); }},
      {"relu", [](Job& job) { job.assign(relu(linesOf<T>(job))); }},
  };
}

template <typename T>
auto linearOf(Job& job) {
  return matmul(job.input<2, T>(0), job.input<2, T>(1)) + along(job.input<1, T>(2), 1);
}

template <typename T>
void assignConvolution(Job& job) {
  const auto& w = job.input<4, T>(1);
  const Index stride = job.numbers.at(1), padding = w.dimension(1) / 2;
  job.assign(conv2d(job.input<4, T>(0), w, {{stride, stride}, {padding, padding}}));
}

template <typename T, bool Causal>
void assignAttention(Job& job) {
  job.assign(attention(job.input<4, T>(0), job.input<4, T>(1), job.input<4, T>(2), {Causal}));
}

template <typename T>
SetUps products() {
  return {
      {"bmm", [](Job& job) { job.assign(matmul(job.input<3, T>(0), job.input<3, T>(1))); }},
      {"linear", [](Job& job) { job.assign(linearOf<T>(job)); }},
      {"lineargelu", [](Job& job) { job.assign(tanhGelu(linearOf<T>(job))); }},
      {"einsum", [](Job& job) { job.assign(einsum<4>("bqhd,bkhd->bhqk", job.input<4, T>(0), job.input<4, T>(1))); }},
      {"conv2d", assignConvolution<T>},
      {"attention", assignAttention<T, false>},
      {"causalattention", assignAttention<T, true>},
  };
}

template <typename T>
SetUps transforms() {
  if constexpr (std::is_floating_point_v<T>) {
    return {
        {"rfft", [](Job& job) { job.assign(rfft(linesOf<T>(job), 1)); }},
        {"irfft", [](Job& job) { job.assign(irfft(linesOf<std::complex<T>>(job), 1, job.numbers.at(1))); }},
    };
  } else {
    return {};
  }
}

// Only the values are checked, because PyTorch may choose others among equal ones.
template <typename T>
void assignTopK(Job& job) {
  const auto& x = linesOf<T>(job);
  const List<3> shape{x.dimension(0), job.numbers.at(1), x.dimension(2)};
  job.call = [&, &values = job.result<3, T>(shape), &positions = job.make<Tensor<3, Index>>(job.gpu, shape)] {
    tie(values, positions).device(job.gpu) = topK(x, values.dimension(1), 1);
  };
}

template <typename T>
SetUps order() {
  return {
      {"sort", [](Job& job) { job.assign(sort(linesOf<T>(job), 1)); }},
      {"argsort", [](Job& job) { job.assign(argsort(linesOf<T>(job), 1)); }},
      {"topk", assignTopK<T>},
      {"median", [](Job& job) { job.assign(median(linesOf<T>(job), 1)); }},
      {"quantile", [](Job& job) { job.assign(quantile(linesOf<T>(job), 0.9, 1)); }},
      {"searchsorted", [](Job& job) { job.assign(searchSorted(job.input<1, T>(0), job.input<1, T>(1))); }},
  };
}

template <typename T>
SetUps positions() {
  return {
      {"takealong", [](Job& job) { job.assign(takeAlongAxis(linesOf<T>(job), linesOf<Index>(job, 1), 1)); }},
      {"scatter",
       [](Job& job) { job.assign(scatter(job.input<2, T>(0), job.input<1, Index>(1), job.input<2, T>(2), 0)); }},
      {"scatteradd",
       [](Job& job) { job.assign(scatterAdd(job.input<2, T>(0), job.input<1, Index>(1), job.input<2, T>(2), 0)); }},
      {"bincount", [](Job& job) { job.assign(bincount(job.input<1, Index>(0), job.numbers.at(1))); }},
      {"histogram", [](Job& job) { job.assign(histogram(job.input<1, T>(0), job.numbers.at(1), 0, 1)); }},
      {"compress",
       [](Job& job) {
         job.call = [&, &y = job.result<1, T>(), &x = job.input<1, T>(0), &mask = job.input<1, bool>(1)] {
           y = compress(job.gpu, x, mask);
         };
       }},
      {"nonzero",
       [](Job& job) {
         job.call = [&, &y = job.result<1, Index>(), &mask = job.input<1, bool>(0)] { y = nonzero(job.gpu, mask); };
       }},
      {"unique",
       [](Job& job) { job.call = [&, &y = job.result<1, T>(), &x = job.input<1, T>(0)] { y = unique(job.gpu, x); }; }},
  };
}

}  // namespace driven
