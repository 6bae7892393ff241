#include "tests/random/tally.h"

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <ranges>
#include <regex>
#include <set>

namespace renest::test {
namespace {

/// The first line of a message, without its names and numbers.
std::string kindOf(const std::string &message) {
  static const std::regex particular("`[^`]*`|'[^']*'|‘.*’|0x[0-9a-f]+|[0-9]+");
  return std::regex_replace(message.substr(0, message.find('\n')), particular, "_");
}

void printRow(std::ostream &stream, const std::string &name, const Tally::Counts &counts) {
  stream << std::left << std::setw(16) << name << std::right;
  for (const int count : {counts.accepted, counts.ranFast, counts.illegal, counts.unfit})
    stream << std::setw(10) << count;
  stream << '\n';
}

} // namespace

void Tally::count(const std::string &recipe, int Counts::*field) {
  static const std::regex step(R"((\w+)\()");
  std::set<std::string> rules(std::sregex_token_iterator(recipe.begin(), recipe.end(), step, 1),
                              std::sregex_token_iterator());
  if (rules.empty())
    rules.insert("(planner)");
  for (const std::string &rule : rules)
    ++(rules_[rule].*field);
  ++(total_.*field);
}

void Tally::noteReason(const std::string &reason) { ++reasons_[kindOf(reason)]; }

void Tally::fail(const std::string &problem, const std::string &reproducer) {
  failures_[kindOf(problem)].push_back(problem + "\n" + reproducer);
}

void Tally::print(std::ostream &stream) const {
  stream << "rule              accepted  ran fast   illegal     unfit\n";
  for (const auto &[rule, counts] : rules_)
    printRow(stream, rule, counts);
  printRow(stream, "all recipes", total_);

  stream << "\nThe commonest reasons, other than dependences:\n";
  std::vector<std::pair<std::string, int>> reasons(reasons_.begin(), reasons_.end());
  std::ranges::sort(reasons, std::greater(), [](const auto &pair) { return pair.second; });
  reasons.resize(std::min<size_t>(reasons.size(), 15));
  for (const auto &[reason, count] : reasons)
    stream << std::setw(6) << count << "  " << reason << '\n';

  for (auto [kind, reproducers] : failures_) {
    stream << "\nFAILED " << reproducers.size() << " times: " << kind << '\n';
    std::ranges::sort(reproducers, {}, [](const std::string &text) { return text.size(); });
    // One nest often fails under all of its recipes.

    std::set<std::string> nests;
    for (const std::string &reproducer : reproducers)
      if (nests.size() < 4 && nests.insert(reproducer.substr(reproducer.rfind("for (") + 1)).second)
        stream << '\n' << reproducer;
  }
}

} // namespace renest::test
