#include "frontend/nest.h"

#include "frontend/build_conditions.h"
#include "frontend/builder/usage.h"
#include "frontend/command.h"
#include "frontend/parse.h"
#include "frontend/reading.h"
#include "frontend/references.h"
#include "frontend/runs.h"
#include "frontend/source_texts.h"
#include "frontend/surroundings.h"
#include "frontend/templates.h"
#include "frontend/threads.h"
#include "support/bug.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"

namespace renest {
namespace {

using namespace sites;

/// Beyond these, another instantiation would only cost time: the tests keep it from every block.
constexpr size_t maxModelledInstantiations = 3;

bool isTemplate(const Occurrence &occurrence) { return occurrence.function->isDependentContext(); }

class NestFinder {
public:
  NestFinder(clang::Sema &sema, Unit &unit, const ParseRequest &request,
             const std::function<Next(const Nest &)> &offer)
      : sema(sema), unit(unit), request(request), offer(offer), takenNames(unit), scratch(unit) {}

  void offerAll(Loops loops) {
    while (!loops.empty()) {
      const bool isWanted =
          !request.wantsFile || request.wantsFile(unit.placeOf(loops[0]->head).file);
      const Loops chain = isWanted ? chainAt(loops, unit) : loops.take_front();
      for (size_t at = 0; at < chain.size(); ++at)
        if (const size_t taken = offerRuns(chain, at))
          at += taken - 1;
        else if (!isWanted || offer(nestOf(chain[at]->occurrences)) == Next::OfferInner)
          offerAll(chain[at]->inner);
      loops = loops.drop_front(chain.size());
    }
  }

private:
  /// How many loops were taken together, if any.
  size_t offerRuns(Loops chain, size_t first) {
    for (const Run &run : runsFrom(chain, first, unit, scratch)) {
      if (!run.sharesData && !request.offersEveryPair)
        continue;
      const Nest nest = nestOf(run.occurrences);
      if ((!nest.refusal || request.offersEveryPair) && offer(nest) == Next::SkipInner)
        return run.loops;
    }
    return 0;
  }

  Nest nestOf(const std::vector<Occurrence> &occurrences) {
    std::vector<Nest> views;
    size_t modelledInstantiations = 0;
    for (const Occurrence &occurrence : occurrences) {
      const Placement placement = placementOf(unit, occurrence);
      Nest &view = views.emplace_back(Nest{siteOf(occurrence, placement)});
      const Occurrence &written = *llvm::find_if(occurrences, [&](const Occurrence &other) {
        return other.statements[0]->getBeginLoc() == occurrence.statements[0]->getBeginLoc();
      });
      if (isTemplate(occurrence)) {
        view.refusal = Refusal("the loop is in a template that no file given here instantiates");
      } else if (!isTemplate(written) || modelledInstantiations < maxModelledInstantiations) {
        view.readings = {std::make_shared<Reading>(read(occurrence, written, placement))};
        modelledInstantiations += view.readings[0]->region.has_value();
      }
    }
    return mergeNests(views);
  }

  Site siteOf(const Occurrence &occurrence, const Placement &placement) {
    const clang::FunctionDecl &function = namedFunction(occurrence);
    UseCounts &counts =
        useCounts.try_emplace(occurrence.function, *occurrence.function->getBody()).first->second;
    return {.where = placeOf(unit.sources, occurrence.statements[0]->getBeginLoc()),
            .begin = placement.span.begin,
            .end = placement.span.end,
            .function = function.getNameAsString(),
            .qualifiedFunction = function.getQualifiedNameAsString(),
            .isUnbracedBody = placement.isUnbracedBody,
            .isSequence = occurrence.statements.size() > 1,
            .sourceTexts = sourceTextsOf(unit, occurrence, placement.span, counts)};
  }

  /// `written` is the occurrence itself, or the template that it instantiates.
  Reading read(const Occurrence &occurrence, const Occurrence &written,
               const Placement &placement) {
    Reading reading;
    try {
      containCrashes([&] { fillIn(reading, occurrence, written, placement); });
    } catch (const Refusal &refusal) {
      reading.refusal = refusal;
    } catch (const std::exception &bug) {
      const Problem report = bugReport(bug.what());
      reading.refusal = Refusal(report.what(), {}, report.notes);
    }
    return reading;
  }

  void fillIn(Reading &reading, const Occurrence &occurrence, const Occurrence &written,
              const Placement &placement) {
    const Span &span = placement.span;
    Provenance fromTemplate;
    std::vector<std::string> tests;
    if (isTemplate(written))
      tests = templateTests(unit, *written.function, *occurrence.function, span, fromTemplate);
    reading.types = llvm::join(tests, ";") + typesIn(occurrence.statements);
    requireRoomForBlock(unit, occurrence, placement);
    requireHarmlessPragmas(unit, occurrence, placement);
    reading.buildConditions = conditionsInside(unit, span);

    Provenance provenance;
    builder::FunctionUsage &usage =
        usages.try_emplace(occurrence.function, *occurrence.function).first->second;
    Region region = buildRegion(sema, usage, occurrence.statements, provenance);
    llvm::append_range(provenance.declarations, fromTemplate.declarations);
    honourPragmas(unit, occurrence, placement, provenance, region);
    reading.buildConditions = buildConditionsOf(unit, occurrence, span, region, provenance);
    scratch.markDead(occurrence, span, region);
    region.staticTests.insert(region.staticTests.begin(), tests.begin(), tests.end());
    region.dialect = dialectOf(*occurrence.function);
    region.dialect.isDependent = isTemplate(written);
    region.isNameTaken = takenNames.at(written, span, provenance);
    reading.region = std::move(region);
  }

  clang::Sema &sema;
  Unit &unit;
  const ParseRequest &request;
  const std::function<Next(const Nest &)> &offer;
  TakenNames takenNames;
  ScratchArrays scratch;
  std::map<const clang::FunctionDecl *, UseCounts> useCounts;
  std::map<const clang::FunctionDecl *, builder::FunctionUsage> usages;
};

} // namespace

ParseResult findNests(const ParseRequest &request, const std::function<Next(const Nest &)> &offer) {
  std::optional<Unit> unit;
  return parse(request,
               {.start = [&](clang::Preprocessor &preprocessor) { unit.emplace(preprocessor); },
                // A model sees through the standard library's functions, but not intrinsics.
                .needsSystemBody =
                    [&](const clang::Decl &function) {
                      const clang::SourceManager &sources = unit->sources;
                      return !sources.getFilename(sources.getExpansionLoc(function.getLocation()))
                                  .starts_with(resourceDirectory());
                    },
                .finish =
                    [&](clang::Sema &sema) {
                      const LoopForest loops = findLoops(sema.getASTContext(), *unit);
                      NestFinder(sema, *unit, request, offer).offerAll(loops.outermost);
                    }});
}

} // namespace renest
