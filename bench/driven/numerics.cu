// The programs that search, solve and analyse. peers/twins.py gives each its inputs and numbers.
#include <examples/programs/ConjugateGradients.h>
#include <examples/programs/Neighbours.h>
#include <examples/programs/Spectrogram.h>

#include "Job.h"

namespace driven {
namespace {

void moveCentres(Job& job) {
  job.call = [&centres = job.result<2>(), &points = job.input<2>(0), &start = job.input<2>(1)] {
    centres = start;
    kMeansStep(points, centres);
  };
}

void findNeighbours(Job& job) {
  job.call = [&rows = job.result<2, Index>(), &points = job.input<2>(0), &queries = job.input<2>(1),
              k = job.numbers.at(0)] { Job::keep(rows, nearest(queries, points, k)); };
}

void solveByGradients(Job& job) {
  job.call = [&x = job.result<3>(), &b = job.input<3>(0), steps = static_cast<int>(job.numbers.at(0))] {
    Job::keep(x, solvePoisson(b, steps));
  };
}

void analyseClips(Job& job) {
  const auto& n = job.numbers;
  const auto& spectrogram = job.make<Spectrogram>(job.gpu, static_cast<float>(n.at(0)), n.at(1), n.at(2), n.at(3));
  job.call = [&, &y = job.result<3>(), &clips = job.input<2>(0)] { Job::keep(y, spectrogram.of(clips)); };
}

[[maybe_unused]] const bool has_numerics = addSetUps("f32", {{"kmeans", moveCentres},
                                                             {"neighbours", findNeighbours},
                                                             {"gradients", solveByGradients},
                                                             {"spectrogram", analyseClips}});

}  // namespace
}  // namespace driven
