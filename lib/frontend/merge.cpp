#include "frontend/reading.h"

#include "llvm/ADT/STLExtras.h"

namespace renest {
namespace {

constexpr size_t maxVersions = 3;

using Texts = std::vector<std::string>;

bool contradict(const Texts &conditions, const Texts &others) {
  return llvm::any_of(conditions, [&](const std::string &condition) {
    return llvm::is_contained(others,
                              condition.starts_with('!') ? condition.substr(1) : "!" + condition);
  });
}

bool isSubset(const Texts &part, const Texts &whole) {
  return llvm::all_of(part,
                      [&](const std::string &text) { return llvm::is_contained(whole, text); });
}

bool areEqual(Region one, Region other) {
  for (Region *region : {&one, &other})
    for (Invariant &invariant : region->invariants)
      invariant.hint.reset();
  return one.staticTests == other.staticTests && one.str() == other.str();
}

/// Whether the version's block is right where the nest reads as `other`, or does not run there.
bool isSafeFor(const Reading &version, const Reading &other) {
  if (contradict(version.buildConditions, other.buildConditions))
    return true;
  const Texts &tests = version.region->staticTests;
  if (!other.region)
    return !tests.empty() && version.types != other.types;
  return !isSubset(tests, other.region->staticTests) || areEqual(*version.region, *other.region);
}

void chooseVersions(Nest &nest) {
  std::optional<Refusal> conflict;
  for (const auto &reading : nest.readings) {
    if (!reading->region || nest.versions.size() == maxVersions ||
        contradict(reading->buildConditions, nest.site.buildConditions) ||
        llvm::any_of(nest.versions,
                     [&](const Region &kept) { return areEqual(kept, *reading->region); }))
      continue;
    const auto other = llvm::find_if(nest.readings, [&](const auto &candidate) {
      return candidate != reading && !isSafeFor(*reading, *candidate);
    });
    if (other != nest.readings.end()) {
      conflict = (*other)->refusal.value_or(
          Refusal("the loop means different things in the places that include this file, and no "
                  "test of its types tells them apart"));
      continue;
    }
    nest.versions.push_back(*reading->region);
    for (const std::string &condition : reading->buildConditions)
      if (!llvm::is_contained(nest.site.buildConditions, condition))
        nest.site.buildConditions.push_back(condition);
  }
  if (!nest.versions.empty())
    nest.refusal.reset();
  else if (!nest.readings.empty())
    nest.refusal = conflict ? conflict : nest.readings.front()->refusal;
}

/// One block serves every reading, so it must suit the oldest dialect and clash in none.
void shareSurroundings(Nest &nest) {
  std::vector<std::function<bool(const std::string &)>> tests;
  for (const auto &reading : nest.readings) {
    if (!reading->region)
      continue;
    tests.push_back(reading->region->isNameTaken);
    const Dialect &dialect = reading->region->dialect;
    for (Region &version : nest.versions) {
      version.dialect.year = std::min(version.dialect.year, dialect.year);
      version.dialect.declaresFirst |= dialect.declaresFirst;
      version.dialect.isConstexpr |= dialect.isConstexpr;
      if (version.dialect.isCxx != dialect.isCxx)
        nest.refusal = Refusal("the loop is compiled both as C and as C++");
    }
  }
  if (nest.refusal)
    nest.versions.clear();
  for (Region &version : nest.versions)
    version.isNameTaken = [tests](const std::string &name) {
      return llvm::any_of(tests, [&](const auto &isTaken) { return isTaken(name); });
    };
}

/// Keeps the nest first. The order of the rest must survive clang-format.
void orderSourceTexts(Texts &texts) {
  std::map<std::string, std::string> ordered;
  for (const std::string &text : llvm::drop_begin(texts)) {
    std::string key = text;
    std::erase_if(key, [](char c) { return llvm::is_contained({' ', '\n', '{', '}'}, c); });
    ordered.try_emplace(std::move(key), text);
  }
  texts.resize(1);
  llvm::append_range(texts, llvm::make_second_range(ordered));
}

} // namespace

Nest mergeNests(const std::vector<Nest> &views) {
  Nest nest{.site = views.front().site, .refusal = views.front().refusal};
  nest.site.buildConditions.clear();
  nest.site.sourceTexts.resize(1);
  for (const Nest &view : views) {
    llvm::append_range(nest.readings, view.readings);
    llvm::append_range(nest.site.sourceTexts, llvm::drop_begin(view.site.sourceTexts));
    nest.site.isUnbracedBody |= view.site.isUnbracedBody;
  }
  orderSourceTexts(nest.site.sourceTexts);
  chooseVersions(nest);
  shareSurroundings(nest);
  return nest;
}

} // namespace renest
