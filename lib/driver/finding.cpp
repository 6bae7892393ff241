#include "driver/finding.h"

#include "support/bug.h"

namespace renest {

TextEdits Finding::edits() const {
  TextEdits all = removal;
  all.insert(all.end(), insertion.begin(), insertion.end());
  return coalesce(all);
}

void Finding::failWith(const std::string &bug) {
  status = Failed;
  reason = bugReport(bug);
  insertion.clear();
}

} // namespace renest
