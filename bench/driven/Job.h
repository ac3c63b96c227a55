// Work that Python sets up, checks against PyTorch and times: one of the functions in Eigen::contrib, or a program.
#pragma once

#include <examples/programs/Common.h>

#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

// Row-major, in the host's memory. peers/ours.py has the same fields.
struct HostArray {
  const char* name;
  const char* type;  // as PyTorch names it
  void* data;
  long rank;
  long shape[4];
};

namespace driven {

using namespace programs;

template <typename T>
constexpr const char* kTypeName = std::is_same_v<T, float>                  ? "float32"
                                  : std::is_same_v<T, double>               ? "float64"
                                  : std::is_same_v<T, Eigen::half>          ? "float16"
                                  : std::is_same_v<T, Eigen::bfloat16>      ? "bfloat16"
                                  : std::is_same_v<T, std::complex<float>>  ? "complex64"
                                  : std::is_same_v<T, std::complex<double>> ? "complex128"
                                  : std::is_same_v<T, bool>                 ? "bool"
                                  : std::is_same_v<T, int>                  ? "int32"
                                  : std::is_same_v<T, Index>                ? "int64"
                                                                            : nullptr;

class Job {
 public:
  struct Result {
    std::function<HostArray()> describe;
    std::function<void(void*)> download;
  };

  Job(const GpuDevice& device, std::vector<HostArray> arrays, std::vector<long> settings)
      : gpu(device), inputs(std::move(arrays)), numbers(std::move(settings)) {}

  // An object that lasts as long as the job.
  template <typename T, typename... Arguments>
  T& make(Arguments&&... arguments) {
    const std::shared_ptr<T> object(new T{std::forward<Arguments>(arguments)...});
    kept_.push_back(object);
    return *object;
  }

  template <int Rank, typename T = float>
  Tensor<Rank, T> upload(std::size_t n) const {
    const HostArray& array = inputs.at(n);
    if (array.rank != Rank) throw std::invalid_argument("input " + std::to_string(n) + " has another rank");
    List<Rank> shape{};
    if constexpr (Rank > 0) std::copy_n(array.shape, Rank, &shape[0]);
    return uploadAs<T>(array, shape);
  }

  template <int Rank, typename T = float>
  const Tensor<Rank, T>& input(std::size_t n) {
    return make<Tensor<Rank, T>>(upload<Rank, T>(n));
  }

  // As outer x length x inner around the axis, so that one rank serves all shapes.
  template <typename T>
  const Tensor<3, T>& lines(std::size_t n, long axis) {
    const HostArray& array = inputs.at(n);
    const auto count = [&](long begin, long end) {
      return std::accumulate(array.shape + begin, array.shape + end, Index{1}, std::multiplies<>());
    };
    const List<3> shape{count(0, axis), array.shape[axis], count(axis + 1, array.rank)};
    return make<Tensor<3, T>>(uploadAs<T>(array, shape));
  }

  // A tensor that `call` fills.
  template <int Rank, typename T = float, typename... Shape>
  Tensor<Rank, T>& result(const Shape&... shape) {
    auto& tensor = make<Tensor<Rank, T>>(gpu, shape...);
    results.push_back({[&] {
                         return HostArray{"", kTypeName<T>, nullptr, 1, {tensor.size()}};
                       },
                       [&](void* to) {
                         gpu.memcpyDeviceToHost(to, tensor.data(), static_cast<std::size_t>(tensor.size()) * sizeof(T));
                         gpu.synchronize();
                       }});
    return tensor;
  }

  // Keeps the tensor that a program has returned, as its twin does. A graph would copy that into a result of its size.
  template <typename Result>
  static void keep(Result& result, Result&& returned) {
    result.resize(typename Result::Dimensions());
    result = std::forward<Result>(returned);
  }

  // Makes the job one assignment.
  template <typename Expr>
  void assign(const Expr& expr) {
    using Traits = Eigen::internal::traits<Expr>;
    call = [&y = result<Traits::NumDimensions, typename Traits::Scalar>(), expr] { y = expr; };
  }

  const GpuDevice& gpu;
  std::vector<HostArray> inputs;  // valid only while the job is set up
  std::vector<long> numbers;
  std::function<void()> call;
  std::vector<Result> results;

 private:
  template <typename T, std::size_t Rank>
  Tensor<Rank, T> uploadAs(const HostArray& array, const List<Rank>& shape) const {
    if (std::string(array.type) != kTypeName<T>)
      throw std::invalid_argument(std::string("an input is ") + array.type + ", not " + kTypeName<T>);
    using OnHost = Eigen::TensorMap<const Eigen::Tensor<T, Rank, Eigen::RowMajor>>;
    return {gpu, OnHost(static_cast<const T*>(array.data), shape)};
  }

  std::vector<std::shared_ptr<void>> kept_;
};

// Each sets up the job that it is named for: "sort f32", say, or "spectrogram f32".
using SetUps = std::map<std::string, void (*)(Job&)>;

inline SetUps& setUps() {
  static SetUps all;
  return all;
}

inline bool addSetUps(const std::string& type, const SetUps& some) {
  for (const auto& [name, setUp] : some) setUps()[name + ' ' += type] = setUp;
  return true;
}

}  // namespace driven
