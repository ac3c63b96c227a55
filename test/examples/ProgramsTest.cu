// The programs in examples/programs at a small size, beside loops in double.
#include <test/support/Operations.h>

#include <examples/programs/ConjugateGradients.h>
#include <examples/programs/Neighbours.h>
#include <examples/programs/Perceptron.h>
#include <examples/programs/ResidualBlock.h>
#include <examples/programs/Spectrogram.h>

namespace test {
namespace {

using Programs = GpuTest;

template <std::size_t Rank>
Host<float, Rank> noise(const Eigen::array<Index, Rank>& shape, unsigned seed) {
  Random random(seed);
  return generate<float>(shape, [&](Index) { return std::uniform_real_distribution<float>(-1, 1)(random); });
}

using Numbers = std::vector<double>;

// `parameters` has each layer's weights, and then its bias.
double lossByLoops(const std::vector<Numbers>& parameters, const Host<float, 2>& images, const Host<int, 1>& labels) {
  double loss = 0;
  for (Index row = 0; row < labels.size(); ++row) {
    Numbers x(&images(row, 0), &images(row, 0) + images.dimension(1));
    for (std::size_t layer = 0; layer < parameters.size(); layer += 2) {
      Numbers y = parameters[layer + 1];
      for (std::size_t i = 0; i < x.size() * y.size(); ++i) {
        y[i % y.size()] += (layer == 0 ? x[i / y.size()] : std::max(x[i / y.size()], 0.0)) * parameters[layer][i];
      }
      x = y;
    }
    double total = 0;
    for (const double logit : x) total += std::exp(logit);
    loss += (std::log(total) - x[labels(row)]) / static_cast<double>(labels.size());
  }
  return loss;
}

TEST_F(Programs, ThePerceptronFollowsAdamOnTheSlopesOfItsLoss) {
  const auto images = noise(list(6, 5), 1);
  const auto labels = randomWhole<int>(list(6), 0, 2, 2);
  programs::Perceptron net(gpu, {5, 7, 4, 3});
  const auto download = [&] {
    std::vector<Numbers> all;
    const auto add = [&](const auto& host) { all.emplace_back(host.data(), host.data() + host.size()); };
    for (const auto& layer : net.layers) add(layer.weights.value.toHost()), add(layer.bias.value.toHost());
    return all;
  };
  for (auto& layer : net.layers) layer.bias.value.setConstant(0.1f);  // away from the kink of a ReLU

  std::vector<Numbers> expected = download();
  std::map<double*, std::array<double, 3>> states;  // the slope, and Adam's two means
  for (int step = 1; step <= 3; ++step) {
    EXPECT_NEAR(net.step({gpu, images}, {gpu, labels}, 0.01f, 0.5f).toHost()(), lossByLoops(expected, images, labels),
                1e-5);
    double squares = 0;
    for (Numbers& tensor : expected) {
      for (double& value : tensor) {
        const auto lossAt = [&](double moved) {
          const double was = std::exchange(value, moved), loss = lossByLoops(expected, images, labels);
          return value = was, loss;
        };
        squares += std::pow(states[&value][0] = (lossAt(value + 1e-6) - lossAt(value - 1e-6)) / 2e-6, 2);
      }
    }
    ASSERT_GT(squares, 0.25) << "the gradient is not clipped";
    for (auto& [value, state] : states) {
      const double slope = state[0] * 0.5 / std::sqrt(squares);
      state = {0, 0.9 * state[1] + 0.1 * slope, 0.999 * state[2] + 0.001 * slope * slope};
      *value -= 0.01 * std::sqrt(1 - std::pow(0.999, step)) / (1 - std::pow(0.9, step)) * state[1] /
                (std::sqrt(state[2]) + 1e-8);
    }
  }
  const auto trained = download();
  for (std::size_t i = 0; i < trained.size(); ++i)
    EXPECT_THAT(trained[i], testing::Pointwise(testing::DoubleNear(2e-5), expected[i]));
}

// With a scale of 2 and a shift of 0.5.
Host<double, 4> normalisedConvolutionByLoops(const Host<double, 4>& x, const Host<float, 4>& filters) {
  auto y = filled<double>(Eigen::array<Index, 4>(x.dimensions()), 0);
  const Index channels = x.dimension(3);
  Numbers mean(channels), square(channels);
  forEachElement<4>(y.dimensions(), [&](const auto& at) {
    forEachElement(list(3, 3, channels), [&](const auto& tap) {
      const Index row = at[1] + tap[0] - 1, column = at[2] + tap[1] - 1;
      if (row < 0 || row >= x.dimension(1) || column < 0 || column >= x.dimension(2)) return;
      y(at) += x(at[0], row, column, tap[2]) * filters(at[3], tap[0], tap[1], tap[2]);
    });
    const double share = static_cast<double>(channels) / static_cast<double>(y.size());
    mean[at[3]] += y(at) * share, square[at[3]] += y(at) * y(at) * share;
  });
  forEachElement<4>(y.dimensions(), [&](const auto& at) {
    y(at) = (y(at) - mean[at[3]]) / std::sqrt(square[at[3]] - mean[at[3]] * mean[at[3]] + 1e-5) * 2 + 0.5;
  });
  return y;
}

TEST_F(Programs, TheResidualBlockAgreesInHalf) {
  using Eigen::half;
  const Host<half, 4> x = noise(list(2, 4, 6, 3), 1).cast<half>();
  const Host<half, 4> filters[] = {noise(list(3, 3, 3, 3), 2).cast<half>(), noise(list(3, 3, 3, 3), 3).cast<half>()};
  const auto layer = [&](int i) {
    return programs::NormalisedConvolution<half>{
        {gpu, filters[i]}, {gpu, filled(list(3), 2.f)}, {gpu, filled(list(3), 0.5f)}};
  };
  auto first = layer(0), second = layer(1);
  const Host<double, 4> result = programs::residualBlock<half>({gpu, x}, first, second).toHost().cast<double>();

  Host<double, 4> y = normalisedConvolutionByLoops(x.cast<double>(), filters[0].cast<float>()).cwiseMax(0.0);
  y = normalisedConvolutionByLoops(y, filters[1].cast<float>()) + x.cast<double>();
  auto pooled = filled<double>(list(2, 2, 3, 3), 0);
  forEachElement<4>(y.dimensions(), [&](const auto& at) {
    double& largest = pooled(at[0], at[1] / 2, at[2] / 2, at[3]);
    largest = std::max(largest, y(at));
  });
  EXPECT_TRUE(same(result, pooled, 5e-3));
}

TEST_F(Programs, NeighboursAndCentresAreThoseOfTheDistances) {
  const auto points = randomWhole<float>(list(40, 4), -9, 9, 1);
  auto centres = randomWhole<float>(list(5, 4), -9, 9, 2);
  centres(4, 0) = 100;  // nearest to none
  const auto byDistance = [](const Host<float, 2>& from, Index row, const Host<float, 2>& among) {
    std::vector<std::pair<double, Index>> rows(among.dimension(0));
    for (Index i = 0; i < among.size(); ++i)
      rows[i / 4] = {rows[i / 4].first + std::pow(from(row, i % 4) - among.data()[i], 2), i / 4};
    std::sort(rows.begin(), rows.end());
    return rows;
  };
  EXPECT_TRUE(
      same(programs::nearest({gpu, centres}, {gpu, points}, 10).toHost(),
           generate<Index>(list(5, 10), [&](Index i) { return byDistance(centres, i / 10, points)[i % 10].second; })));

  programs::Tensor<2> moved(gpu, centres);
  programs::kMeansStep({gpu, points}, moved);
  const auto means = generate<float>(list(5, 4), [&](Index i) {
    double sum = 0, count = 0;
    for (Index row = 0; row < 40; ++row) {
      if (byDistance(points, row, centres)[0].second == i / 4) sum += points(row, i % 4), ++count;
    }
    return count == 0 ? centres.data()[i] : sum / count;
  });
  EXPECT_TRUE(same(moved.toHost(), means, 1e-6));
}

TEST_F(Programs, ConjugateGradientsFindTheSolution) {
  const auto shape = list(3, 4, 5);
  const auto solution = noise(shape, 1);
  auto b = solution;
  forEachElement(shape, [&](const auto& at) {
    b(at) *= 6;
    for (Index side = 0; side < 6; ++side) {
      const Index axis = side / 2, i = at[axis] + side % 2 * 2 - 1;
      if (i >= 0 && i < shape[axis]) b(at) -= solution(with(at, axis, i));
    }
  });
  EXPECT_TRUE(same(programs::solvePoisson({gpu, b}, 25).toHost(), solution, 1e-5));
  EXPECT_TRUE(same(programs::solvePoisson({gpu, filled(shape, 0.f)}, 2).toHost(), filled(shape, 0.f)));
}

TEST_F(Programs, TheSpectrogramAgreesWithItsSums) {
  const auto clips = noise(list(2, 50), 1);
  const double pi = std::acos(-1.0);
  const auto melsOf = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  Host<double, 3> logs(2, 5, 3);
  forEachElement(list(2, 5, 3), [&](const auto& at) {
    double energy = 0;
    for (int k = 0; k <= 10; ++k) {
      std::complex<double> bin = 0;
      for (int i = 0; i < 20; ++i)
        bin += std::polar(1.0, -pi * i * k / 10) * ((1 - std::cos(pi * i / 10)) / 2 * clips(at[0], at[1] * 7 + i));
      energy += std::norm(bin) *
                std::max(1 - std::abs(melsOf(k * 800) / melsOf(8000) * 4 - static_cast<double>(at[2] + 1)), 0.0);
    }
    logs(at) = std::log(energy);
  });
  const auto expected = generate<float>(list(2, 5, 3), [&](Index i) {
    const Eigen::Map<Eigen::ArrayXd> clip(logs.data() + i / 15 * 15, 15);
    return (logs.data()[i] - clip.mean()) / std::sqrt((clip - clip.mean()).square().mean() + 1e-5);
  });
  EXPECT_TRUE(same(programs::Spectrogram(gpu, 16000, 20, 7, 3).of({gpu, clips}).toHost(), expected, 1e-4));
}

}  // namespace
}  // namespace test
