// The model behind a C interface, for model.py. Each function returns null, or else what went wrong.
#include <optional>

#include "Gpt2.h"

namespace {

template <typename T, int Rank>
using OnHost = Eigen::TensorMap<const Eigen::Tensor<T, Rank, Eigen::RowMajor>>;

template <typename Work>
const char* failureOf(const Work& work) {
  thread_local std::string failure;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}

}  // namespace

struct Generator {
  Eigen::contrib::GpuStream stream;
  Eigen::GpuDevice gpu{&stream};
  gpt2::Weights<float> weights;
  std::optional<gpt2::Model<float>> model;
};

extern "C" {

const char* createGenerator(Generator** generator) {
  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { throw error; });
  return failureOf([&] { *generator = new Generator; });
}

const char* destroyGenerator(Generator* generator) {
  return failureOf([&] { delete generator; });
}

// With no columns it is a vector.
const char* addWeight(Generator* generator, const char* name, const float* values, long rows, long columns) {
  return failureOf([&] {
    if (columns == 0) {
      generator->weights.vectors.try_emplace(name, generator->gpu, OnHost<float, 1>(values, rows));
    } else {
      generator->weights.matrices.try_emplace(name, generator->gpu, OnHost<float, 2>(values, rows, columns));
    }
  });
}

const char* startText(Generator* generator, int layers, long heads, long longest) {
  return failureOf([&] { generator->model.emplace(generator->gpu, generator->weights, layers, heads, 1, longest); });
}

// `logits` may be null.
const char* continueText(Generator* generator, const long* tokens, long count, long k, std::uint64_t seed, long* next,
                         float* logits) {
  return failureOf([&] {
    gpt2::Model<float>& model = generator->model.value();  // NOLINT(bugprone-unchecked-optional-access): it throws
    const auto scores = model.forward({generator->gpu, OnHost<long, 2>(tokens, 1, count)});
    *next = model.sample(scores, k, seed).toHost()(0, 0);
    if (logits != nullptr) std::copy_n(scores.toHost().data(), scores.size(), logits);
  });
}

}  // extern "C"
