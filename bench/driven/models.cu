// The programs that are neural networks. peers/twins.py gives each its inputs and numbers.
#include <examples/generate/Gpt2.h>
#include <examples/programs/Perceptron.h>
#include <examples/programs/ResidualBlock.h>

#include "Job.h"

namespace driven {
namespace {

using Eigen::half;

// The inputs are the tokens that are already in the cache, those of the timed step, and the named weights.
void generateText(Job& job) {
  auto& weights = job.make<gpt2::Weights<half>>();
  for (std::size_t n = 2; n < job.inputs.size(); ++n) {
    if (job.inputs[n].rank == 1) {
      weights.vectors.emplace(job.inputs[n].name, job.upload<1, half>(n));
    } else {
      weights.matrices.emplace(job.inputs[n].name, job.upload<2, half>(n));
    }
  }
  const auto &earlier = job.input<2, Index>(0), &tokens = job.input<2, Index>(1);
  auto& model = job.make<gpt2::Model<half>>(job.gpu, weights, static_cast<int>(job.numbers.at(0)), job.numbers.at(1),
                                            tokens.dimension(0), earlier.dimension(1) + tokens.dimension(1));
  if (earlier.size() != 0) model.forward(earlier);
  job.call = [&, &logits = job.result<2, half>(), k = job.numbers.at(2)] {
    model.rewind(earlier.dimension(1));
    Job::keep(logits, model.forward(tokens));
    model.sample(logits, k, 1);
  };
}

// The inputs are the images, the labels and each layer's weights. The numbers are the widths.
void trainPerceptron(Job& job) {
  auto& net = job.make<Perceptron>(job.gpu, job.numbers);
  for (std::size_t i = 0; i < net.layers.size(); ++i) net.layers[i].weights.value = job.upload<2>(2 + i);
  job.call = [&, &loss = job.result<0>(), &images = job.input<2>(0), &labels = job.input<1, int>(1)] {
    loss = net.step(images, labels, 1e-3f, 1.f);
  };
}

void runResidualBlock(Job& job) {
  const auto layer = [&](std::size_t n) -> auto& {
    return job.make<NormalisedConvolution<half>>(job.upload<4, half>(n), job.upload<1>(n + 1), job.upload<1>(n + 2));
  };
  job.call = [&y = job.result<4, half>(), &x = job.input<4, half>(0), &first = layer(1), &second = layer(4)] {
    Job::keep(y, residualBlock(x, first, second));
  };
}

[[maybe_unused]] const bool has_models = addSetUps("f16", {{"gpt2", generateText}, {"residual", runResidualBlock}}) &&
                                         addSetUps("f32", {{"training", trainPerceptron}});

}  // namespace
}  // namespace driven
