// Tensors on the device, and their comparison with tensors on the host.
#pragma once

#include <complex>
#include <random>

#include "GpuTest.h"

namespace test {

template <typename T, int Rank, int Layout = Eigen::RowMajor>
using Host = Eigen::Tensor<T, Rank, Layout>;

// Device memory whose contents start `offset` bytes in and end where the allocation does, so that a sanitizer sees any
// access past them.
class Memory {
 public:
  Memory(const Eigen::GpuDevice& gpu, std::size_t bytes, std::size_t offset)
      : gpu_(gpu), allocation_(static_cast<char*>(gpu.allocate(offset + bytes))), bytes_(bytes), offset_(offset) {
    if (allocation_ != nullptr) gpu.memset(allocation_, kUnwritten, offset + bytes);
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { gpu_.deallocate(allocation_); }

  void* contents() const { return allocation_ + offset_; }
  void write(const void* from) const { gpu_.memcpyHostToDevice(contents(), from, bytes_); }

  void read(void* to) const {
    std::vector<char> before(offset_);
    gpu_.memcpyDeviceToHost(before.data(), allocation_, offset_);
    gpu_.memcpyDeviceToHost(to, contents(), bytes_);
    gpu_.synchronize();
    EXPECT_EQ(before, std::vector<char>(offset_, kUnwritten)) << "memory before the tensor was written";
  }

 private:
  static constexpr char kUnwritten = 0x5a;

  const Eigen::GpuDevice& gpu_;
  char* allocation_;
  std::size_t bytes_;
  std::size_t offset_;
};

template <typename T, int Rank, int Layout = Eigen::RowMajor>
class OnGpu;

}  // namespace test

template <typename T, int Rank, int Layout>
struct Eigen::internal::traits<test::OnGpu<T, Rank, Layout>> : traits<TensorMap<test::Host<T, Rank, Layout>>> {};

namespace test {

// A tensor that owns device memory. `offset` is in units of T's alignment.
template <typename T, int Rank, int Layout>
class OnGpu : private Memory, public Eigen::TensorBase<OnGpu<T, Rank, Layout>> {
 public:
  using Scalar = T;
  using CoeffReturnType = T;
  using Index = Eigen::Index;
  using Nested = const OnGpu&;
  static constexpr int NumDimensions = Rank;

  OnGpu(const Eigen::GpuDevice& gpu, const Eigen::array<Index, Rank>& shape, int offset = 0)
      : Memory(gpu, sizeof(T) * static_cast<std::size_t>(Eigen::DSizes<Index, Rank>(shape).TotalSize()),
               alignof(T) * static_cast<std::size_t>(offset)),
        shape_(shape) {}

  OnGpu(const Eigen::GpuDevice& gpu, const Host<T, Rank, Layout>& values, int offset = 0)
      : OnGpu(gpu, values.dimensions(), offset) {
    write(values.data());
  }

  T* data() const { return static_cast<T*>(contents()); }
  const Eigen::DSizes<Index, Rank>& dimensions() const { return shape_; }
  Index size() const { return shape_.TotalSize(); }
  Eigen::TensorMap<Host<T, Rank, Layout>> map() const { return {data(), shape_}; }

  Host<T, Rank, Layout> download() const {
    Host<T, Rank, Layout> values(this->dimensions());
    read(values.data());
    return values;
  }

  std::vector<T> values() const {
    const auto host = download();
    return {host.data(), host.data() + host.size()};
  }

 private:
  Eigen::DSizes<Index, Rank> shape_;
};

template <typename T, int Rank, int Layout>
OnGpu(const Eigen::GpuDevice&, const Eigen::Tensor<T, Rank, Layout>&, int = 0) -> OnGpu<T, Rank, Layout>;

template <typename T>
Host<T, 1> vectorOf(const std::vector<T>& values) {
  Host<T, 1> tensor(static_cast<Index>(values.size()));
  std::copy(values.begin(), values.end(), tensor.data());
  return tensor;
}

// Element i of the result, in storage order, is `make(i)`.
template <typename T, int Layout = Eigen::RowMajor, std::size_t Rank, typename Make>
Host<T, Rank, Layout> generate(const Eigen::array<Index, Rank>& shape, Make make) {
  Host<T, Rank, Layout> tensor(shape);
  for (Index i = 0; i < tensor.size(); ++i) tensor.data()[i] = static_cast<T>(make(i));
  return tensor;
}

template <typename T, int Layout = Eigen::RowMajor, std::size_t Rank>
Host<T, Rank, Layout> filled(const Eigen::array<Index, Rank>& shape, T value) {
  return generate<T, Layout>(shape, [&](Index) { return value; });
}

// Whole numbers in [low, high], which every type adds and multiplies exactly.
template <typename T, int Layout = Eigen::RowMajor, std::size_t Rank>
Host<T, Rank, Layout> randomWhole(const Eigen::array<Index, Rank>& shape, int low, int high, unsigned seed) {
  std::minstd_rand random(seed);
  return generate<T, Layout>(shape, [&](Index) { return low + static_cast<int>(random() % (high - low + 1)); });
}

// Assigns the expression to a new tensor of this shape, and fetches that.
template <typename Expr, std::size_t Rank>
auto evaluate(const Eigen::GpuDevice& gpu, const Expr& expr, const Eigen::array<Index, Rank>& shape, int offset = 0) {
  using Traits = Eigen::internal::traits<Expr>;
  const OnGpu<std::remove_const_t<typename Expr::CoeffReturnType>, Rank, Traits::Layout> result(gpu, shape, offset);
  result.map().device(gpu) = expr;
  return result.download();
}

template <typename Expr>
auto scalarOf(const Eigen::GpuDevice& gpu, const Expr& expr) {
  return *evaluate(gpu, expr, list()).data();
}

template <typename T>
auto printable(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return +value;
  } else {
    return static_cast<std::conditional_t<Eigen::NumTraits<T>::IsComplex != 0, std::complex<double>, double>>(value);
  }
}

// `tolerance` is relative, or absolute below 1. A NaN matches a NaN.
template <typename T>
testing::AssertionResult sameElements(const T* actual, const T* expected, Index size, double tolerance) {
  for (Index i = 0; i < size; ++i) {
    const auto a = printable(actual[i]);
    const auto e = printable(expected[i]);
    bool same = a == e || (a != a && e != e);
    if constexpr (!std::is_integral_v<T>) {
      same = same || (std::isfinite(std::abs(e)) && std::abs(a - e) <= tolerance * std::max(std::abs(e), 1.0));
    }
    if (!same) return testing::AssertionFailure() << "element " << i << " of " << size << " is " << a << ", not " << e;
  }
  return testing::AssertionSuccess();
}

template <typename T, int Rank, int Layout>
testing::AssertionResult same(const Host<T, Rank, Layout>& actual, const Host<T, Rank, Layout>& expected,
                              double tolerance = 0) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  return sameElements(actual.data(), expected.data(), actual.size(), tolerance);
}

template <typename Expr>
auto onCpu(const Expr& expr) {
  using Traits = Eigen::internal::traits<Expr>;
  return Host<std::remove_const_t<typename Expr::CoeffReturnType>, Traits::NumDimensions, Traits::Layout>(expr);
}

// Eigen's any() and all() of a Tensor<bool> refer to a copy that is gone. Those of a map do not.
template <typename T, int Rank, int Layout>
Eigen::TensorMap<Host<T, Rank, Layout>> mapOf(const Host<T, Rank, Layout>& tensor) {
  return {const_cast<T*>(tensor.data()), tensor.dimensions()};
}

// Evaluates `build(inputs...)` on Eigen's CPU device and on copies on the GPU, which start at different offsets from
// `offset` on, or are all aligned if that is zero.
template <typename Build, typename... Inputs>
testing::AssertionResult matchesCpuWithin(double tolerance, const Eigen::GpuDevice& gpu, int offset, const Build& build,
                                          const Inputs&... inputs) {
  const auto expected = onCpu(build(mapOf(inputs)...));
  const auto next = [&] { return offset == 0 ? 0 : offset++; };
  const auto run = [&](const auto&... copies) {
    const Eigen::array<Index, decltype(expected)::NumIndices> shape = expected.dimensions();
    return evaluate(gpu, build(copies.map()...), shape, next());
  };
  return same(run(OnGpu(gpu, inputs, next())...), expected, tolerance);
}

template <typename Build, typename... Inputs>
testing::AssertionResult matchesCpu(const Eigen::GpuDevice& gpu, int offset, const Build& build,
                                    const Inputs&... inputs) {
  return matchesCpuWithin(0, gpu, offset, build, inputs...);
}

// Expects that assigning the expression gives one report with these words, and queues nothing.
template <typename Expr>
void expectRefused(Recorder& recorder, const Eigen::GpuDevice& gpu, const Expr& expr, const std::string& words) {
  using Traits = Eigen::internal::traits<Expr>;
  using Result = Host<std::remove_const_t<typename Expr::CoeffReturnType>, Traits::NumDimensions, Traits::Layout>;
  Eigen::TensorMap<Result> nowhere(nullptr, typename Result::Dimensions());
  nowhere.device(gpu) = expr;
  const GpuError report = recorder.takeReport();
  EXPECT_EQ(report.kind(), GpuErrorKind::Contract);
  EXPECT_THAT(report.what(), HasSubstr(words));
}

// Evaluates the expression twenty times, at different alignments and limits on blocks.
template <typename Build, typename T, int Rank, std::size_t ResultRank>
void expectSameBits(const OwnStream& own, const Build& build, const Host<T, Rank>& input,
                    const Eigen::array<Index, ResultRank>& shape) {
  const auto first = evaluate(own.gpu, build(OnGpu(own.gpu, input).map()), shape);
  for (int round = 1; round < roundsOf(3, 20); ++round) {
    const Eigen::GpuDevice limited(&own.stream, round % 2 == 0 ? INT_MAX : round + 2);
    ASSERT_TRUE(same(evaluate(limited, build(OnGpu(own.gpu, input, round).map()), shape, round / 2), first));
  }
}

// What a test asks after a failure: that the next good assignment is right.
inline void expectDeviceWorks(const Eigen::GpuDevice& gpu) {
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  EXPECT_EQ(scalarOf(gpu, x.sum()), 6.f);
}

}  // namespace test
