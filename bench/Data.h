// Inputs that the host can recompute from an index alone, and the comparison of an output with what it should be.
#pragma once

#include <atomic>
#include <complex>
#include <sstream>
#include <thread>

#include "Harness.h"
#include "Layout.h"

namespace bench {

template <typename T>
constexpr bool kIsComplex = Eigen::NumTraits<T>::IsComplex != 0;

// What the host computes in.
template <typename T>
using Wide = std::conditional_t<kIsComplex<T>, std::complex<double>, double>;

// Uniform in [0, 1) on a grid that T holds exactly. Integers are below 100, and of bools only the last is true.
template <typename T>
struct Input {
  static constexpr int kBits = std::min(std::numeric_limits<typename Eigen::NumTraits<T>::Real>::digits, 24);

  __host__ __device__ std::uint64_t mixed(Index i) const {
    std::uint64_t x = (static_cast<std::uint64_t>(i) + (seed << 48)) * 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 31)) * 0xd6e8feb86659fd93;
    return x ^ (x >> 29);
  }

  __host__ __device__ float real(Index i) const {
    if constexpr (std::is_same_v<T, bool>) {
      return i == size - 1 ? 1 : 0;
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<float>(mixed(i) % 100);
    } else {
      return static_cast<float>(mixed(i) >> (64 - kBits)) / static_cast<float>(1 << kBits);
    }
  }

  template <typename As>
  __host__ __device__ As at(Index i) const {
    if constexpr (kIsComplex<T>) {
      return As(real(2 * i), real(2 * i + 1));
    } else {
      return static_cast<As>(real(i));
    }
  }

  __host__ __device__ T operator()(Index i) const { return at<T>(i); }
  Wide<T> operator[](Index i) const { return at<Wide<T>>(i); }

  std::uint64_t seed;
  Index size;
};

template <typename T>
class Buffer {
 public:
  Buffer(const Eigen::GpuDevice& gpu, Index size)
      : gpu_(gpu), size_(size), data_(static_cast<T*>(gpu.allocate(bytes()))) {
    gpu.memset(data_, 0x7e, bytes());  // no right answer
  }
  Buffer(const Eigen::GpuDevice& gpu, const Input<T>& input) : Buffer(gpu, input.size) {
    flat().device(gpu) = flat().nullaryExpr(input);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { gpu_.deallocate(data_); }

  template <std::size_t Rank>
  auto as(const Eigen::array<Index, Rank>& shape) const {
    return Eigen::TensorMap<Eigen::Tensor<T, Rank, kLayout>>(data_, laidOut(shape));
  }
  auto flat() const { return as(Eigen::array<Index, 1>{size_}); }
  std::size_t bytes() const { return static_cast<std::size_t>(size_) * sizeof(T); }
  Index size() const { return size_; }

  std::unique_ptr<T[]> download() const {
    std::unique_ptr<T[]> copy(new T[static_cast<std::size_t>(size_)]);
    gpu_.memcpyDeviceToHost(copy.get(), data_, bytes());
    gpu_.synchronize();
    return copy;
  }

 private:
  const Eigen::GpuDevice& gpu_;
  Index size_;
  T* data_;
};

// Calls `visit(begin, end)` for parts of [0, count), on all cores.
inline void inParallel(Index count, const std::function<void(Index, Index)>& visit) {
  const Index parts = std::clamp<Index>(std::thread::hardware_concurrency(), 1, count);
  std::vector<std::thread> threads;
  for (Index part = 0; part < parts; ++part)
    threads.emplace_back(visit, count * part / parts, count * (part + 1) / parts);
  for (std::thread& thread : threads) thread.join();
}

template <typename T, typename Expected>
bool agrees(const T& actual, const Expected& expected, double scale) {
  if constexpr (std::is_same_v<T, bool>) {
    return actual == (expected != 0);
  } else if constexpr (std::is_integral_v<T>) {
    return actual == static_cast<T>(static_cast<std::int64_t>(expected));  // sums wrap
  } else {
    using Real = typename Eigen::NumTraits<T>::Real;
    // Eigen 3.4 gives half an epsilon that is eight times too small.
    const double epsilon =
        std::is_same_v<Real, Eigen::half> ? 0x1p-10 : static_cast<double>(std::numeric_limits<Real>::epsilon());
    const double tolerance = std::max(4 * epsilon, kIsPeer ? 1e-3 : sizeof(Real) > sizeof(float) ? 1e-10 : 1e-5);
    return actual == static_cast<T>(expected) ||
           std::abs(static_cast<Wide<T>>(actual) - expected) <= tolerance * (std::abs(expected) + scale);
  }
}

// Checks every element, or if `samples` is not zero, that many that are spread over the output. `scale` is the size of
// the terms, where they may cancel.
template <typename T, typename Expected>
void verify(const Buffer<T>& output, const Expected& expected, double scale, Index samples) {
  const auto actual = output.download();
  std::atomic<Index> wrong{-1};
  const bool all = samples == 0 || samples >= output.size();
  inParallel(all ? output.size() : samples, [&](Index begin, Index end) {
    for (Index n = begin; n < end && wrong.load(std::memory_order_relaxed) < 0; ++n) {
      const Index i = all ? n : static_cast<Index>(Input<T>{0, 0}.mixed(n) % static_cast<std::uint64_t>(output.size()));
      if (!agrees(actual[i], expected(i), scale)) wrong = i;
    }
  });
  if (wrong < 0) return;
  std::ostringstream message;
  message.precision(10);
  message << "element " << wrong << " is " << static_cast<Wide<T>>(actual[wrong]) << ", not " << expected(wrong.load());
  throw std::runtime_error(message.str());
}

// A peer's call that takes longer than this is timed only once.
constexpr double kSlowMicroseconds = 1e6;

// Runs `call`, verifies `output` against `expected(i)`, and then times it.
template <typename T, typename Call, typename Expected>
Measurement measure(Harness& harness, std::size_t input_bytes, const Buffer<T>& output, const Call& call,
                    const Expected& expected, double scale = 0, Index samples = 0) {
  const double before = harness.allocatedBytes();
  const double first = harness.timeBatch(call, 1);
  const double temporary_bytes = harness.allocatedBytes() - before;
  verify(output, expected, scale, samples);
  const double time = kIsPeer && first > kSlowMicroseconds ? first : harness.time(call);
  return {time, harness.hostTime(call, time), static_cast<double>(input_bytes + output.bytes()),
          temporary_bytes / static_cast<double>(input_bytes)};
}

}  // namespace bench
