// Classifies images by the nearest class mean. The same expressions run on the GPU and on Eigen's threaded CPU device.
#define EIGEN_USE_GPU
#define EIGEN_USE_THREADS
#include <chrono>
#include <contrib/Eigen/Tensor>
#include <cstdio>

#include "Idx.h"

using Eigen::Index;
template <typename T, int Rank>
using Map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;

template <typename... Numbers>
Eigen::array<Index, sizeof...(Numbers)> list(Numbers... numbers) {
  return {Index{numbers}...};
}

// Hands out tensors in a device's memory, and frees them when it goes.
template <typename Device>
struct Arena {
  template <typename T, typename... Extents>
  Map<T, sizeof...(Extents)> tensor(Extents... extents) {
    T* memory = static_cast<T*>(device.allocate((sizeof(T) * ... * extents)));
    owned.emplace_back(memory, [this](void* buffer) { device.deallocate(buffer); });
    return {memory, list(extents...)};
  }

  template <typename... Extents>
  auto upload(const std::vector<std::uint8_t>& bytes, Extents... extents) {
    auto copy = tensor<std::uint8_t>(extents...);
    device.memcpyHostToDevice(copy.data(), bytes.data(), bytes.size());
    return copy;
  }

  const Device& device;
  std::vector<std::shared_ptr<void>> owned{};
};

struct Figures {
  float mean, deviation, right;
  double milliseconds;
};

template <typename Device>
Figures classify(const Device& device, const idx::Images& train, const idx::Images& test) {
  const Index n = train.count, m = test.count, pixels = train.pixels;
  const Index classes = *std::max_element(train.labels.begin(), train.labels.end()) + 1;
  Arena<Device> arena{device};
  const auto train_images = arena.upload(train.data, n, pixels), test_images = arena.upload(test.data, m, pixels);
  const auto train_labels = arena.upload(train.labels, n), test_labels = arena.upload(test.labels, m);
  auto class_means = arena.template tensor<float>(classes, pixels);
  auto results = arena.template tensor<float>(3);

  // These are expressions: the pixels stay bytes in memory, and are converted as they are read.
  const auto x = train_images.template cast<float>() * (1.f / 255);
  const auto t = test_images.template cast<float>() * (1.f / 255);
  auto mean = results.chip(0, 0), deviation = results.chip(1, 0), right = results.chip(2, 0);
  Figures figures{};
  for (int pass = 0; pass < 2; ++pass) {  // the first warms up
    const auto start = std::chrono::steady_clock::now();
    mean.device(device) = x.mean();
    deviation.device(device) = (x - mean.reshape(list(1, 1)).broadcast(list(n, pixels))).square().mean().sqrt();

    for (Index c = 0; c < classes; ++c) {
      const auto member = (train_labels == static_cast<std::uint8_t>(c)).template cast<float>();
      const auto total = (x * member.reshape(list(n, 1)).broadcast(list(1, pixels))).sum(list(0));
      class_means.chip(c, 0).device(device) = total / member.sum().eval().reshape(list(1)).broadcast(list(pixels));
    }

    const auto differences = t.reshape(list(m, 1, pixels)).broadcast(list(1, classes, 1)) -
                             class_means.reshape(list(1, classes, pixels)).broadcast(list(m, 1, 1));
    const auto nearest = differences.square().sum(list(2)).eval().argmin(1);
    right.device(device) = (nearest == test_labels.template cast<Index>()).template cast<float>().sum();

    float on_host[3];
    device.memcpyDeviceToHost(on_host, results.data(), sizeof on_host);
    if constexpr (std::is_same_v<Device, Eigen::GpuDevice>) device.synchronize();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    figures = {on_host[0], on_host[1], on_host[2], time.count()};
  }
  return figures;
}

void print(const std::string& device, const Figures& figures, Index tested) {
  std::printf("%s: %.2f ms\n  pixel mean %.6f, deviation %.6f; the nearest class mean gets %.0f of %td right\n",
              device.c_str(), figures.milliseconds, figures.mean, figures.deviation, figures.right, tested);
  std::fflush(stdout);
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("give one argument: the folder of an IDX data set, such as Fashion-MNIST");
  const idx::DataSet set = idx::readDataSet(argv[1]);
  std::printf("%td training images and %td test images, of %td pixels\n", set.train.count, set.test.count,
              set.train.pixels);

  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { throw error; });
  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice gpu(&stream);
  print(stream.deviceProperties().name, classify(gpu, set.train, set.test), set.test.count);

  std::printf("\nA copy from a null pointer, on purpose:\n");
  try {
    float value = 0;
    gpu.memcpyDeviceToHost(&value, nullptr, sizeof value);
  } catch (const Eigen::GpuError& error) {
    std::printf("%s\n", error.what());
  }
  gpu.synchronize();
  std::printf("The device %s.\n\n", gpu.ok() ? "still works" : "has failed");

  const int threads = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
  Eigen::ThreadPool pool(threads);
  print("Eigen's CPU device, " + std::to_string(threads) + " threads",
        classify(Eigen::ThreadPoolDevice(&pool, threads), set.train, set.test), set.test.count);
  std::printf("The CPU's mean and deviation may be off in the last digits: it adds floats in longer chains.\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "nearest_mean: %s\n", error.what());
  return 1;
}
