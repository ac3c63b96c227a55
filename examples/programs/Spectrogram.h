// A log-mel spectrogram of clips of sound: frames, a window, a real FFT, power, a filter bank, logarithm,
// normalisation.
#pragma once

#include "Common.h"

namespace programs {

struct SineSquared {  // Hann's window
  __host__ __device__ float operator()(float angle) const { return std::sin(angle) * std::sin(angle); }
};

class Spectrogram {
 public:
  // For speech, such as 16000 samples a second, frames of 400 that are 160 apart, and 80 bands.
  Spectrogram(const GpuDevice& gpu, float rate, Index frame, Index hop, Index bands)
      : hop_(hop), window_(gpu), bank_(gpu, frame / 2 + 1, bands) {
    window_ =
        (arange<float>(frame) * (static_cast<float>(EIGEN_PI) / static_cast<float>(frame))).unaryExpr(SineSquared());

    // Triangles that are evenly spaced in mels, each from the centre of the one before to that of the next.
    const float band_width = std::log1p(rate / 2 / 700) / static_cast<float>(bands + 1);
    const auto mels = (arange<float>(frame / 2 + 1) * (rate / static_cast<float>(frame) / 700)).log1p() / band_width;
    bank_ = relu(1.f - (broadcastLike(mels, bank_, 0) - along(arange<float>(bands) + 1.f, 1)).abs());
  }

  // From (clips, samples) to (clips, frames, bands). Each clip has a mean of 0 and a variance of 1.
  Tensor<3> of(const Tensor<2>& clips) const {
    const GpuDevice& gpu = clips.device();
    const Index frames = (clips.dimension(1) - window_.size()) / hop_ + 1;
    Tensor<2, Index> samples(gpu, frames, window_.size());
    samples = broadcastLike(arange<Index>(frames) * hop_, samples, 0) + along(arange<Index>(window_.size()), 1);

    const auto bins = rfft(gather(clips, samples, 1) * along(window_, 2), 2);
    const auto power = bins.real().square() + bins.imag().square();
    const Tensor<3> logs(gpu, matmul(power, bank_).cwiseMax(1e-10f).log());
    const List<2> clip{1, 2};
    return {gpu, (logs - spread(logs.mean(clip))) * spread((variance(logs, clip) + 1e-5f).rsqrt())};
  }

 private:
  Index hop_;
  Tensor<1> window_;
  Tensor<2> bank_;
};

}  // namespace programs
