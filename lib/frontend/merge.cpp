#include "frontend/nest.h"

#include <algorithm>

namespace renest {

Nest mergeNests(std::vector<Nest> views) {
  const auto meaning = [](const Nest &view) {
    std::vector<std::string> parts = view.site.sourceTexts;
    for (const Region &version : view.versions)
      parts.push_back(version.str());
    return parts;
  };
  const bool agree = std::ranges::all_of(
      views, [&](const Nest &view) { return meaning(view) == meaning(views.front()); });
  Nest merged = std::move(views.front());
  if (!agree) {
    merged.versions.clear();
    merged.refusal = Refusal("the files that include this loop give it different meanings");
  }
  return merged;
}

} // namespace renest
