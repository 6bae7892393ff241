// What `--list-rules` prints and docs/rules.md holds, made from the table of rules.
#pragma once

#include <string>

namespace renest {

std::string listRules();
std::string rulesPage();

} // namespace renest
