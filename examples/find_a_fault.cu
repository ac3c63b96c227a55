// Trains a perceptron with Adam, and prints the time of a step. Try it with EIGEN_GPU_PROFILE=1 in the environment, or
// with EIGEN_GPU_CHECK_FINITE=1 and the word "faulty".
//
// usage: find_a_fault STEPS BATCH WIDTH [faulty] [graph]
#include <chrono>
#include <contrib/Eigen/Tensor>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

namespace {

namespace contrib = Eigen::contrib;
using Eigen::Index;
using Tensor = contrib::GpuTensor<float, 2, Eigen::RowMajor>;
using Pairs = Eigen::array<Eigen::IndexPair<int>, 1>;
using Shape = Eigen::array<Index, 2>;

Tensor zeros(const Eigen::GpuDevice& gpu, Index rows, Index columns) {
  Tensor matrix(gpu, rows, columns);
  matrix.setZero();
  return matrix;
}

struct Parameter {
  Parameter(const Eigen::GpuDevice& gpu, Index rows, Index columns)
      : value(zeros(gpu, rows, columns)), gradient(gpu, value), mean(gpu, value), square(gpu, value) {}

  void update() {
    mean = mean * 0.9f + gradient * 0.1f;
    square = square * 0.999f + gradient * gradient * 0.001f;
    value -= mean / (square.sqrt() + 1e-8f) * 1e-4f;
  }

  Tensor value, gradient, mean, square;
};

struct Layer {
  Layer(const Eigen::GpuDevice& gpu, Index batch, Index width)
      : weights(gpu, width, width), bias(gpu, 1, width), output(zeros(gpu, batch, width)), error(gpu, output) {
    weights.value = (weights.value.random() - 0.5f) / std::sqrt(static_cast<float>(width));
  }

  void forward(const Tensor& input) {
    output = input.contract(weights.value, Pairs{{{1, 0}}});
    output = (output + bias.value.broadcast(Shape{input.dimension(0), 1})).tanh();
  }

  void backward(const Tensor& input, Tensor* error_of_input) {
    error *= 1.f - output * output;
    weights.gradient = input.contract(error, Pairs{{{0, 0}}});
    bias.gradient = contrib::keepAxes(error.sum(Eigen::array<Index, 1>{0}));
    if (error_of_input != nullptr) *error_of_input = error.contract(weights.value, Pairs{{{1, 1}}});
    weights.update();
    bias.update();
  }

  Parameter weights, bias;
  Tensor output, error;
};

struct Model {
  Model(const Eigen::GpuDevice& gpu, Index batch, Index width, float its_margin)
      : input(gpu, batch, width), logarithms(gpu, batch, width), margin(its_margin) {
    input.setRandom();
    layers.reserve(3);
    for (int i = 0; i < 3; ++i) layers.emplace_back(gpu, batch, width);
  }

  void step() {
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const contrib::GpuScope scope("layer " + std::to_string(i));
      layers[i].forward(i == 0 ? input : layers[i - 1].output);
    }
    logarithms = (layers.back().output + margin).log();  // the output is above -1
    layers.back().error = logarithms - input;
    for (std::size_t i = layers.size(); i-- > 0;) {
      layers[i].backward(i == 0 ? input : layers[i - 1].output, i == 0 ? nullptr : &layers[i - 1].error);
    }
  }

  Tensor input, logarithms;
  float margin;
  std::vector<Layer> layers;
};

}  // namespace

int main(int argc, char** argv) {
  const auto number = [&](int i) { return i < argc ? std::strtol(argv[i], nullptr, 10) : 0; };
  const long steps = number(1);
  if (steps < 1 || number(2) < 1 || number(3) < 1) {
    std::fprintf(stderr, "usage: find_a_fault STEPS BATCH WIDTH [faulty] [graph]\n");
    return 2;
  }
  const std::set<std::string> words(argv + 4, argv + argc);
  const contrib::GpuStream stream;
  const Eigen::GpuDevice gpu(&stream);
  Model model(gpu, number(2), number(3), words.count("faulty") != 0 ? 0.f : 2.f);

  std::optional<contrib::GpuGraph> graph;
  if (words.count("graph") != 0) graph.emplace(gpu, [&] { model.step(); });
  const auto step = [&] { graph ? graph->replay() : model.step(); };
  step();
  gpu.synchronize();

  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < steps; ++i) step();
  gpu.synchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("%.1f us a step\n", time.count() / static_cast<double>(steps));
}
