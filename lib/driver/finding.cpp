#include "driver/finding.h"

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

Problem bugReport(const std::string &bug) {
  return Problem("internal error: " + bug, {},
                 {{{},
                   "this is a bug in renest; please report it with this message, the function, the "
                   "compiler flags and the output of `renest --version`"}});
}

} // namespace renest
