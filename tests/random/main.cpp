// random_test ACCEPTED SEED: tries random recipes on random nests until that many are accepted,
// and compares each rewrite with its original. Each batch of nests is one parse and one program,
// and follows from its own seed alone: SEED, SEED + 1, ...
#include "driver/optimize.h"
#include "tests/random/nests.h"
#include "tests/random/recipes.h"
#include "tests/random/tally.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <algorithm>
#include <iostream>

namespace renest::test {
namespace {

constexpr size_t nestsInBatch = 14;
constexpr int recipesForNest = 6;

std::string textOf(const Code &code) {
  std::string text = "\n";
  for (const CodeLine &line : code.lines)
    text += line.text + "\n";
  return text;
}

class Batch {
public:
  Batch(uint64_t seed, Tally &tally)
      : seed_(seed), dice_(seed), build_(buildFor(seed)), tally_(tally) {}

  void run() {
    source_ = prelude;
    for (size_t i = 0; i < nestsInBatch; ++i) {
      functions_.push_back(randomFunction(dice_, build_.extension == ".cpp"));
      source_ += functions_.back().text("f" + std::to_string(i));
      bodyStarts_.push_back(source_.rfind(functions_.back().body));
    }
    parseAndRewrite();
    const std::vector<Verdict> verdicts = compare(functions_, rewrites_, build_);
    for (size_t i = 0; i < verdicts.size(); ++i) {
      if (!verdicts[i].problem.empty())
        tally_.fail(verdicts[i].problem, trials_[i].reproducer);
      if (verdicts[i].fastCalls > 0)
        tally_.count(trials_[i].recipe, &Tally::Counts::ranFast);
    }
  }

private:
  struct Trial {
    /// Empty if the planner chose.
    std::string recipe;
    std::string reproducer;
  };

  void parseAndRewrite() {
    const Folder folder;
    const std::string file = folder.path() / ("nests" + build_.extension);
    folder.write(file, source_);
    const ParseRequest request{.file = file,
                               .command = compilerFor(file, Compiler::Clang) + Command{"-w", file},
                               .directory = folder.path(),
                               .wantsFile = [&](const std::string &path) { return path == file; },
                               .offersEveryPair = true};
    const ParseResult result = findNests(request, [&](const Nest &nest) {
      if (nest.versions.empty()) {
        tally_.noteReason(std::string("not modelled: ") + nest.refusal->what());
        return Next::OfferInner;
      }
      rewriteInManyWays(nest);
      return nest.site.isSequence ? Next::OfferInner : Next::SkipInner;
    });
    if (!result.compiled)
      throw std::runtime_error("the nests do not compile:\n" + result.diagnostics);
  }

  void rewriteInManyWays(const Nest &nest) {
    const Region &region = nest.versions.front();
    const size_t function = std::stoul(nest.site.function.substr(1));
    // Without --ignore-cost, the guard sends small sizes to the original.
    for (int i = 0; i < recipesForNest; ++i)
      attempt(nest, function,
              {.options = {.ignoreCost = i > 0}, .recipe = randomRecipe(dice_, region)});
    if (nest.site.isSequence)
      return;
    attempt(nest, function, {.options = {.ignoreCost = true}});
    if (functions_[function].isRestrict)
      attempt(nest, function, {.recipe = cyclicRecipe(region), .replace = true});
  }

  std::string reproducer(const Nest &nest, size_t function, const std::string &recipe) const {
    std::string text = "// seed " + std::to_string(seed_) + ":";
    for (const std::string &word : compilerFor(build_.extension, build_.compiler) + build_.flags)
      text += word.starts_with("-W") ? "" : " " + word;
    Function marked = functions_[function];
    marked.body.insert(nest.site.begin - bodyStarts_[function], "// renest: " + recipe + "\n  ");
    return text + "\n" + marked.text("f");
  }

  void attempt(const Nest &nest, size_t function, const OptimizeRequest &request) {
    const std::string recipe = request.recipe.value_or("");
    Trial trial{recipe, reproducer(nest, function, request.recipe.value_or("(--ignore-cost)"))};
    const llvm::PrettyStackTraceString ifItCrashes(trial.reproducer.c_str());
    try {
      const Outcome outcome = optimize(nest, request);
      if (!outcome.code) {
        refuse(recipe, *outcome.refusal);
        return;
      }
      Trial accepted{recipe, reproducer(nest, function, request.recipe.value_or(outcome.recipe))};
      if (!request.recipe && !pastesBack(nest, request, outcome))
        tally_.fail("the planner's recipe gives other code", accepted.reproducer);
      tally_.count(recipe, &Tally::Counts::accepted);
      rewrites_.push_back({function, bodyWith(nest.site, function, *outcome.code, request)});
      trials_.push_back(std::move(accepted));
    } catch (const UserError &error) {
      refuse(recipe, error);
      if (!request.recipe)
        tally_.fail(std::string("the planner's recipe: ") + error.what(), trial.reproducer);
    } catch (const std::exception &error) {
      tally_.fail(std::string("exception: ") + error.what(), trial.reproducer);
    }
  }

  static bool pastesBack(const Nest &nest, OptimizeRequest request, const Outcome &planned) {
    request.recipe = planned.recipe;
    const Outcome pasted = optimize(nest, request);
    return pasted.code && textOf(*pasted.code) == textOf(*planned.code);
  }

  void refuse(const std::string &recipe, const Problem &problem) {
    // Only a dependence is reported with two accesses.
    const bool isIllegal = problem.notes.size() >= 2;
    tally_.count(recipe, isIllegal ? &Tally::Counts::illegal : &Tally::Counts::unfit);
    if (!isIllegal)
      tally_.noteReason(problem.what());
  }

  std::string bodyWith(const Site &site, size_t function, const Code &code,
                       const OptimizeRequest &request) const {
    const size_t length = site.end - site.begin;
    std::string block = textOf(code);
    if (code.fallsBack)
      block += "{ " + fallbackProbe + ";\n" + source_.substr(site.begin, length) + "}\n";
    // The processors of `cyclic` run one after the other, last first.
    if (request.replace)
      block = "for (int id = 2; id >= 0; id--) {" + block + "}";
    std::string body = functions_[function].body;
    return body.replace(site.begin - bodyStarts_[function], length, block);
  }

  uint64_t seed_;
  Dice dice_;
  Build build_;
  Tally &tally_;
  std::vector<Function> functions_;
  std::string source_;
  std::vector<size_t> bodyStarts_;
  std::vector<Rewrite> rewrites_;
  std::vector<Trial> trials_;
};

} // namespace
} // namespace renest::test

int main(int argc, char **argv) {
  using namespace renest::test;
  const llvm::InitLLVM printsTheCaseOnACrash(argc, argv);
  int wanted = 0;
  uint64_t seed = 0;
  if (argc != 3 || llvm::StringRef(argv[1]).getAsInteger(10, wanted) ||
      llvm::StringRef(argv[2]).getAsInteger(10, seed)) {
    std::cerr << "usage: random_test ACCEPTED SEED\n";
    return 2;
  }

  Tally tally;
  for (int before = 0; before < wanted; before = tally.total().accepted) {
    Batch(seed++, tally).run();
    if (tally.total().accepted == before) {
      tally.fail("a whole batch had no accepted recipe", "");
      break;
    }
  }
  if (4 * tally.total().ranFast < 3 * tally.total().accepted)
    tally.fail("too many rewrites only ever ran the original", "");
  tally.print(std::cout);
  return tally.hasFailed() ? 1 : 0;
}
