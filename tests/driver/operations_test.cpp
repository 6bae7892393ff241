// The name that reports give to what a nest computes.
#include "driver/optimize.h"
#include "driver/wording.h"
#include "support/text.h"
#include "tests/support/folder.h"

#include <gmock/gmock.h>

namespace renest {
namespace {

using Texts = std::vector<std::string>;

/// Of the outermost nests that have a model.
std::vector<Operation> operationsIn(const std::filesystem::path &file) {
  std::vector<Operation> operations;
  const ParseResult result =
      findNests({.file = file,
                 .command = {file.extension() == ".c" ? "cc" : "c++", file},
                 .directory = file.parent_path(),
                 .wantsFile = [&](const std::string &path) { return path == file; }},
                [&](const Nest &nest) {
                  if (nest.site.isSequence || nest.versions.empty())
                    return Next::OfferInner;
                  operations.push_back(operationOf(nest.versions[0]));
                  return Next::SkipInner;
                });
  EXPECT_TRUE(result.compiled) << result.diagnostics;
  return operations;
}

/// `I`, `J`, `K` and `L` at the start of a statement stand for loops from 0 to `n`.
std::vector<Operation> operationsOf(const Texts &nests) {
  std::string source = "#include <math.h>\n#define ONE 1\n";
  for (size_t at = 0; at < nests.size(); ++at) {
    source += "void f" + std::to_string(at) +
              "(int n, int m, int s, int *at, double w, double *x, double *y, double *z, "
              "double a[][64], double b[][64], double c[][64]) {\n";
    for (const char letter : nests[at]) {
      const std::string counter(1, static_cast<char>(std::tolower(letter)));
      source += std::string_view("IJKL").find(letter) == std::string_view::npos
                    ? std::string(1, letter)
                    : "\nfor (int " + counter + " = 0; " + counter + " < n; " + counter + "++)";
    }
    source += "\n}\n";
  }
  const test::Folder folder;
  folder.write("nests.c", source);
  return operationsIn(folder.path() / "nests.c");
}

void expectNames(const std::vector<std::pair<std::string, std::string>> &cases) {
  Texts nests;
  for (const auto &each : cases)
    nests.push_back(each.second);
  const std::vector<Operation> operations = operationsOf(nests);
  ASSERT_EQ(operations.size(), cases.size());
  for (size_t at = 0; at < cases.size(); ++at)
    EXPECT_EQ(describe(operations[at]), cases[at].first) << cases[at].second;
}

TEST(Operations, NamesEachKind) {
  expectNames({
      {"fill", "I J a[i][j] = w;"},
      {"copy", "I J x[i * m + j] = a[i][j];"},
      {"copy", "for (int i = 1; i <= n; i++) x[i - 1] = y[i - 1];"},
      {"map", "I { double t = y[i] * w; if (t < 0) t = 0; x[i] = t; }"},
      {"map", "I J a[i][j] += x[i] * y[j];"},
      {"transpose", "for (int i = 0; i < 64; i++) J x[j * 64 + i] = y[i * 100 + j];"},
      {"broadcast", "I J a[i][j] = x[j];"},
      {"reduce", "I J x[j] += a[i][j];"},
      {"reduce", "I if (x[i] > y[0]) y[0] = x[i];"},
      {"dot", "I z[0] += x[i * s] * y[i];"},
      {"dot (batched)", "I K x[i] += a[i][k] * b[i][k];"},
      {"matvec", "K I y[i] = fma(a[i][k], x[k], y[i]);"},
      {"matvec (transposed)", "I K y[k] += x[i] * a[i][k];"},
      {"matmul (transposed)", "I J K c[i][j] += a[k][i] * b[k][j];"},
      {"matmul (batched)",
       "L I J K z[(l * n + i) * n + j] += x[(l * n + i) * n + k] * y[(l * n + k) * n + j];"},
      {"contraction", "I J K L c[i][j] += x[(i * n + k) * n + l] * y[(l * n + j) * n + k];"},
      {"convolution", "I K z[i] += x[2 * i + k] * y[k];"},
      {"convolution", "I J K L c[i][j] += a[i * s + k][j * s + l] * b[k][l];"},
      {"convolution", "I J K L c[i][j] += x[(i + k * s) * m + j + l * s] * b[k][l];"},
      {"convolution", "I J K L c[i][j] += x[(i * s + k) * m + j * at[0] + l] * b[k][l];"},
      {"convolution (depthwise)", "J I K c[j][i] += a[j][i + k] * b[j][k];"},
      {"pooling", "I J { double t = 0; for (int k = 0; k < 2; k++) for (int l = 0; l < 2; l++) "
                  "t += x[(2 * i + k) * 64 + 2 * j + l]; c[i][j] = t / 4; }"},
      {"softmax", "I { double top = a[i][0], sum = 0; J top = fmax(top, a[i][j]); "
                  "J { c[i][j] = exp(a[i][j] - top); sum += c[i][j]; } "
                  "double by = 1 / sum; J c[i][j] *= by; }"},
  });
}

TEST(Operations, DropsLoopsOfOneIteration) {
  expectNames({
      {"matvec", "I for (int j = 0; j < 1; j++) K c[i][j] += a[i][k] * b[k][j];"},
      {"matmul",
       "for (int l = 0; l < ONE; l++) I J K c[i][j] += x[(l * n + i) * n + k] * b[k][j];"},
      {"copy", "I for (int j = 3; j < 4; j++) a[j][i] = b[i][j];"},
  });
}

TEST(Operations, GivesEverySpellingTheSameMaps) {
  const std::string product = "c[i][j] += a[i][k] * b[k][j];";
  const Texts spellings = {
      "I J K " + product,
      "I J { c[i][j] = 0; K c[i][j] = a[i][k] * b[k][j] + c[i][j]; c[i][j] *= w; }",
      "I J { double t = 0; K t += a[i][k] * b[k][j]; c[i][j] = t < 0 ? 0 : t; }",
      "I J { double t = c[i][j]; K t -= a[i][k] * b[k][j]; c[i][j] = t; }",
      "K I { double t = w * a[i][k]; J c[i][j] += t * b[k][j]; }",
      "J K I { double t = c[i][j] + a[i][k] * b[k][j]; c[i][j] = t; }",
      "I J K { if (k == 0) c[i][j] = 0; c[i][j] += a[i][k] * b[k][j]; }",
      "for (int l = 0; l < n; l += 8) I J for (int k = l; k < l + 8 && k < n; k++) " + product};
  const std::vector<Operation> operations = operationsOf(spellings);
  ASSERT_EQ(operations.size(), spellings.size());
  for (size_t at = 0; at < spellings.size(); ++at) {
    Texts stages;
    for (const NamedStage &stage : operations[at].stages)
      stages.push_back(describe(stage));
    EXPECT_EQ(describe(operations[at]), "matmul") << spellings[at];
    EXPECT_THAT(stages, testing::Contains(testing::AllOf(
                            testing::HasSubstr(" matmul: a(i, k), b(k, j) -> c(i, j); "),
                            testing::HasSubstr("i parallel"), testing::HasSubstr("j parallel"),
                            testing::HasSubstr("k reduction"))));
  }
}

TEST(Operations, MistakesNoNearMiss) {
  std::vector<std::pair<std::string, std::string>> cases;
  for (const char *nest : {
           "I J K c[i][j] += a[i][k + 1] * b[k][j];",
           "I J K z[i * n + j] += x[i * n + k + n] * y[k * n + j];",
           "I J { double t = 0; K t += a[i][k] * b[k][j]; c[i][j + 1] = t; }",
           "I J K c[i][j] += a[i][n - 1 - k] * b[k][j];",
           "I J K c[i][j] += a[i][(k + 1) % n] * b[k][j];",
           "I J K c[i][j] += a[i][k + j] * b[k][j];",
           "I J K c[i][j] += c[i][k] * b[k][j];",
           "I J { double t = 0; K t += a[i][k] * b[k][j]; a[i][j] = t; }",
           "I J K c[i][j] += a[i][k] + b[k][j];",
           "I J K c[i][j] = a[i][k] * b[k][j];",
           "I J K c[i][j] *= a[i][k] * b[k][j];",
           "I J K c[i][j] = c[i][j] * w + a[i][k] * b[k][j];",
           "I J K if (x[k] > 0) c[i][j] += a[i][k] * b[k][j];",
           "L I J K c[i][j] += a[i][k] * b[k][j];",
           "I K x[i] += a[i][k] * x[k];",
           "I K y[i] += a[i][k] * x[at[k]];",
           "I z[0] += x[i] * y[i + 1];",
           "I K x[i] += x[i + k] * y[k];",
           "I x[i] = y[i + 1];",
           "I x[i] = y[n - 1 - i];",
           "I x[at[i]] = y[i];",
           "I { z[0] += x[i]; y[i] = z[0]; }",
           "I J a[i][j] = a[j][i];",
           "I J a[i][j] = b[j][i + 1];",
           "I { double sum = 0; J sum += a[i][j]; J c[i][j] = exp(a[i][j]) / sum; }",
       })
    cases.emplace_back("generic", nest);
  expectNames(cases);
}

TEST(Operations, NamesEachSample) {
  const std::map<std::string, std::string> expected = {
      {"alternating_sweeps", "generic"},
      {"attention", "generic"},
      {"autocorrelation", "convolution"},
      {"chain_order", "generic"},
      {"cholesky", "generic"},
      {"column_means", "reduce"},
      {"conv2d", "convolution"},
      {"convolve_u8", "convolution"},
      {"covariance", "reduce; generic"},
      {"dct_frames", "map; generic"},
      {"depthwise_conv", "convolution (depthwise)"},
      {"diffusion3d", "generic"},
      {"fir_filter", "convolution"},
      {"gauss_seidel", "generic"},
      {"heat2d", "generic"},
      {"integral_image", "generic; generic"},
      {"jacobi2d", "generic"},
      {"layer_norm", "generic"},
      {"linear_backward", "reduce; matmul (transposed); matmul"},
      {"linear_forward", "matmul (transposed)"},
      {"lu_decompose", "generic; generic; generic; generic"},
      {"lu_in_place", "generic"},
      {"matmul", "matmul"},
      {"matmul_chain", "matmul; matmul"},
      {"matmul_int8", "matmul"},
      {"matmul_transposed", "matmul (transposed)"},
      {"matvec_pair", "matvec; matvec (transposed)"},
      {"max_pool", "pooling"},
      {"nbody_forces", "generic"},
      {"pairwise_distances", "generic"},
      {"rank_update", "matmul (transposed, triangular)"},
      {"rgb_to_yuv", "map; generic"},
      {"rotate90", "generic"},
      {"seidel_nine_point", "generic"},
      {"separable_blur", "convolution; convolution"},
      {"shortest_paths", "generic"},
      {"sobel", "generic"},
      {"softmax", "softmax"},
      {"stream_average_u8", "map"},
      {"stream_mix", "map"},
      {"stream_rescale", "map"},
      {"template_match", "generic"},
      {"tensor_contraction", "contraction"},
      {"time_warp", "generic"},
      {"transpose", "transpose"},
      {"triangular_solve", "generic"},
      {"tridiagonal_batch", "generic"},
      {"wave2d", "generic"}};
  for (const auto &[sample, names] : expected) {
    std::filesystem::path file = test::sourceRoot() / "samples" / (sample + ".c");
    if (!std::filesystem::exists(file))
      file += "pp";
    Texts found;
    for (const Operation &operation : operationsIn(std::filesystem::canonical(file)))
      found.push_back(describe(operation));
    EXPECT_EQ(joined(found, "; "), names) << sample;
  }
}

} // namespace
} // namespace renest
