// GPT-2, with a cache of keys and values, and top-k sampling. The weights have the names and shapes of its checkpoints.
#pragma once

#include <contrib/Eigen/Tensor>
#include <map>
#include <string>
#include <vector>

namespace gpt2 {

using namespace Eigen::contrib;
using Eigen::Index;

template <typename T, int Rank>
using Tensor = GpuTensor<T, Rank, Eigen::RowMajor>;
template <std::size_t Rank>
using List = Eigen::array<Index, Rank>;

template <typename T>
struct Weights {
  std::map<std::string, Tensor<T, 2>> matrices;
  std::map<std::string, Tensor<T, 1>> vectors;
};

template <typename T>
class Model {
 public:
  // For `batch` sequences of up to `longest` tokens.
  Model(const Eigen::GpuDevice& gpu, const Weights<T>& weights, int layers, Index heads, Index batch, Index longest)
      : gpu_(gpu), weights_(weights), heads_(heads), width_(matrix("wte").dimension(1)) {
    for (int i = 0; i < 2 * layers; ++i) cache_.emplace_back(gpu, batch, heads, longest, width_ / heads);
  }

  // Takes the next tokens of each sequence, and gives the logits of the one that follows them.
  Tensor<T, 2> forward(const Tensor<Index, 2>& tokens) {
    const Index batch = tokens.dimension(0), count = tokens.dimension(1), depth = width_ / heads_;
    const auto positions = matrix("wpe").slice(List<2>{seen_, 0}, List<2>{count, width_});
    Tensor<T, 3> x(gpu_, gather(matrix("wte"), tokens, 0) + along(positions, 1, 2));

    for (std::size_t layer = 0; layer < cache_.size() / 2; ++layer) {
      const std::string name = "h." + std::to_string(layer);
      const GpuScope scope(name);
      const Tensor<T, 3> qkv(gpu_, linear(normalised(x, name + ".ln_1"), name + ".attn.c_attn"));
      const auto part = [&](Index which) {
        return qkv.reshape({batch, count, 3, heads_, depth}).chip(which, 2).shuffle(List<4>{0, 2, 1, 3});
      };
      const auto cached = [&](Index which, Index first, Index length) {
        return cache_[2 * layer + which].slice(List<4>{0, 0, first, 0}, List<4>{batch, heads_, length, depth});
      };
      tie(cached(0, seen_, count), cached(1, seen_, count)).device(gpu_) = std::make_tuple(part(1), part(2));
      const auto mixed = attention(part(0), cached(0, 0, seen_ + count), cached(1, 0, seen_ + count), {true});
      x += linear(mixed.shuffle(List<4>{0, 2, 1, 3}).reshape(x.dimensions()), name + ".attn.c_proj");

      const Tensor<T, 3> hidden(gpu_, tanhGelu(linear(normalised(x, name + ".ln_2"), name + ".mlp.c_fc")));
      x += linear(hidden, name + ".mlp.c_proj");
    }
    seen_ += count;
    x = x.slice(List<3>{0, count - 1, 0}, List<3>{batch, 1, width_});
    return {gpu_, einsum<2>("bld,vd->bv", normalised(x, "ln_f"), matrix("wte"))};
  }

  // Goes back to where each sequence had so many tokens.
  void rewind(Index length) { seen_ = std::min(seen_, length); }

  // Draws one of each sequence's k likeliest tokens, by their probabilities: the largest after Gumbel noise is added.
  Tensor<Index, 2> sample(const Tensor<T, 2>& logits, Index k, std::uint64_t seed) const {
    const Index batch = logits.dimension(0);
    Tensor<float, 2> likeliest(gpu_, batch, k), winner(gpu_, batch, 1);
    Tensor<Index, 2> tokens(gpu_, batch, k), rank(gpu_, batch, 1);
    tie(likeliest, tokens).device(gpu_) = topK(logits.template cast<float>(), k, 1);
    likeliest -= (-likeliest.random(Eigen::internal::UniformRandomGenerator<float>(seed)).log()).log();
    tie(winner, rank).device(gpu_) = topK(likeliest, 1, 1);
    return {gpu_, takeAlongAxis(tokens, rank, 1)};
  }

 private:
  const Tensor<T, 2>& matrix(const std::string& name) const { return weights_.matrices.at(name + ".weight"); }
  auto eachColumn(const std::string& name) const { return along(weights_.vectors.at(name), 2); }

  template <typename X>
  auto linear(const X& x, const std::string& name) const {
    return matmul(x, matrix(name)) + eachColumn(name + ".bias");
  }

  Tensor<T, 3> normalised(const Tensor<T, 3>& x, const std::string& name) const {
    const auto standard = (x - spread(x.mean(2))) * spread((variance(x, 2) + 1e-5f).rsqrt());
    return {gpu_, standard * eachColumn(name + ".weight") + eachColumn(name + ".bias")};
  }

  const Eigen::GpuDevice& gpu_;
  const Weights<T>& weights_;
  Index heads_, width_;
  std::vector<Tensor<T, 4>> cache_;  // each layer's keys, and then its values
  Index seen_ = 0;
};

}  // namespace gpt2
