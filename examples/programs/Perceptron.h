// A training step of a perceptron: forward, cross-entropy, backward by hand, gradient clipping and Adam. It never
// waits.
#pragma once

#include <vector>

#include "Common.h"

namespace programs {

template <int Rank>
struct Parameter {
  Parameter(const GpuDevice& gpu, const List<Rank>& shape)
      : value(gpu, shape), gradient(gpu, shape), mean(gpu, shape), square(gpu, shape) {
    value.setZero(), mean.setZero(), square.setZero();
  }

  // `clip` scales the gradient. `rate` has Adam's corrections for the number of steps in it.
  void update(const Tensor<0>& clip, const Tensor<0>& rate) {
    const auto clipped = gradient * along(clip);
    const auto next_mean = 0.9f * mean + 0.1f * clipped;
    const auto next_square = 0.999f * square + 0.001f * clipped.square();
    tie(value, mean, square).device(value.device()) =
        std::make_tuple(value - along(rate) * next_mean / (next_square.sqrt() + 1e-8f), next_mean, next_square);
  }

  Tensor<Rank> value, gradient, mean, square;
};

struct Layer {
  Layer(const GpuDevice& gpu, Index inputs, Index outputs, std::uint64_t seed)
      : weights(gpu, {inputs, outputs}), bias(gpu, {outputs}) {
    const Eigen::internal::NormalRandomGenerator<float> normal(seed);
    weights.value = weights.value.random(normal) * std::sqrt(2.f / static_cast<float>(inputs));
  }

  auto of(const Tensor<2>& x) const { return matmul(x, weights.value) + along(bias.value, 1); }

  Parameter<2> weights;
  Parameter<1> bias;
};

class Perceptron {
 public:
  // `widths` are those of the input and of each layer, such as {784, 1024, 1024, 10}.
  Perceptron(const GpuDevice& gpu, const std::vector<Index>& widths) : gpu_(gpu), steps_(gpu) {
    for (std::size_t i = 1; i < widths.size(); ++i) layers.emplace_back(gpu, widths[i - 1], widths[i], i);
    steps_.setZero();
  }

  // Returns the mean loss before the step.
  Tensor<0> step(const Tensor<2>& images, const Tensor<1, int>& labels, float rate, float longest_gradient) {
    const Index batch = images.dimension(0);
    std::vector<Tensor<2>> hidden;
    const auto inputOf = [&](std::size_t layer) -> const Tensor<2>& { return layer == 0 ? images : hidden[layer - 1]; };
    for (std::size_t i = 0; i + 1 < layers.size(); ++i) hidden.emplace_back(gpu_, relu(layers[i].of(inputOf(i))));
    const Tensor<2> logs(gpu_, logSoftmax(layers.back().of(inputOf(hidden.size())), 1));
    Tensor<0> loss(gpu_, -takeAlongAxis(logs, labels.reshape({batch, 1}), 1).mean());

    const auto is_label = broadcastLike(labels, logs, 0) == along(arange<int>(logs.dimension(1)), 1);
    Tensor<2> slope(gpu_, (logs.exp() - is_label.cast<float>()) / static_cast<float>(batch));
    Tensor<0> squares(gpu_);
    squares.setZero();
    for (std::size_t i = layers.size(); i-- > 0;) {
      Layer& layer = layers[i];
      layer.weights.gradient = einsum<2>("bi,bo->io", inputOf(i), slope);
      layer.bias.gradient = slope.sum(0);
      squares += layer.weights.gradient.square().sum() + layer.bias.gradient.square().sum();
      if (i > 0) slope = einsum<2>("bo,io->bi", slope, layer.weights.value) * (inputOf(i) > 0.f).cast<float>();
    }

    steps_ += 1.f;
    const Tensor<0> clip(gpu_, (longest_gradient / (squares.sqrt() + 1e-6f)).cwiseMin(1.f));
    const auto warmedUp = [&](float decay) { return -(steps_ * std::log(decay)).expm1(); };
    const Tensor<0> corrected(gpu_, rate * warmedUp(0.999f).sqrt() / warmedUp(0.9f));
    for (Layer& layer : layers) layer.weights.update(clip, corrected), layer.bias.update(clip, corrected);
    return loss;
  }

  std::vector<Layer> layers;

 private:
  const GpuDevice& gpu_;
  Tensor<0> steps_;
};

}  // namespace programs
