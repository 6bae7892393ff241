// Help, the man page and shell completions.
#pragma once

#include "tool/command_line.h"

namespace renest {

std::string help(const std::vector<OptionInfo> &options);
std::string manPage(const std::vector<OptionInfo> &options, const std::string &version);
std::string bashCompletion(const std::vector<OptionInfo> &options);
std::string zshCompletion(const std::vector<OptionInfo> &options);
std::string fishCompletion(const std::vector<OptionInfo> &options);

} // namespace renest
