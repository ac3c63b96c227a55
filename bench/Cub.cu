// The workloads that CUB has one call for.
#include <cub/cub.cuh>

#include "Maps.h"

namespace bench {
namespace {

// `call(scratch, bytes)` follows CUB's convention: without scratch memory it only says how much it needs.
template <typename Result, typename Call, typename Expected>
Measurement measureCub(Harness& harness, std::size_t input_bytes, const Buffer<Result>& output, const Call& call,
                       const Expected& expected) {
  std::size_t bytes = 0;
  EIGEN_GPU_RUNTIME_CHECK(call(nullptr, bytes));
  const Buffer<char> scratch(harness.gpu(), static_cast<Index>(bytes));
  return measure(
      harness, input_bytes, output, [&] { EIGEN_GPU_RUNTIME_CHECK(call(scratch.flat().data(), bytes)); }, expected);
}

template <typename T>
Measurement runCub(const Workload& w, Harness& harness) {
  if (w.shape.size() != 1) throw Unsupported("CUB is timed on whole arrays");
  const Reduction r(w);
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> y(harness.gpu(), w.op == "cumsum" ? w.size() : 1);
  const T* in = x.flat().data();
  T* out = y.flat().data();
  cudaStream_t stream = harness.gpu().stream();
  if (w.op == "sum") {
    return measureCub(
        harness, x.bytes(), y,
        [&](void* scratch, std::size_t& bytes) {
          return cub::DeviceReduce::Sum(scratch, bytes, in, out, w.size(), stream);
        },
        [&](Index) { return sumOf(r, input, 0); });
  }
  if (w.op == "argmax") {
    const Buffer<Index> place(harness.gpu(), 1);
    return measureCub(
        harness, x.bytes(), place,
        [&](void* scratch, std::size_t& bytes) {
          return cub::DeviceReduce::ArgMax(scratch, bytes, in, out, place.flat().data(), w.size(), stream);
        },
        [&](Index) { return largestOf(r, input, 0).second; });
  }
  if (w.op != "cumsum") throw Unsupported("CUB has no " + w.op);
  const std::vector<double> sums = runningSums(input, Lines(w));
  return measureCub(
      harness, x.bytes(), y,
      [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, w.size(), stream);
      },
      [&](Index i) { return sums[i]; });
}

[[maybe_unused]] const bool registered = (runnersByType() = {{"f32", &runCub<float>}, {"f64", &runCub<double>}}, true);

}  // namespace
}  // namespace bench
