#include "tool/manual.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

namespace renest {
namespace {

constexpr const char *purpose = "rewrite C and C++ loop nests to run faster, with the same results";
constexpr std::array usages = {
    "FILE [-o OUT] [OPTIONS] [-- COMPILER FLAGS]",
    "-i|--diff|--check|--check-stale PATH... [OPTIONS] [-- COMPILER FLAGS]"};
constexpr const char *description =
    "renest inserts a faster version above each loop nest that it can improve, and keeps the "
    "original as the fallback. A PATH is a file or a folder. Compiler flags follow --, or come "
    "from the nearest compile_commands.json.";
constexpr const char *directives =
    "In source, `// renest: off` or `// renest: STEPS` stands above a loop. Settings for a project "
    "go in .renest.yaml, which is found upward from each file.";
constexpr const char *exitStatus = "0 done, 1 a check found something, 2 error.";

std::string wrapped(const std::string &text, size_t margin) {
  constexpr size_t width = 100;
  std::string result;
  size_t column = margin;
  for (const llvm::StringRef word : llvm::split(text, ' ')) {
    const bool fits = column + 1 + word.size() <= width;
    if (!result.empty())
      result += fits ? " " : "\n" + std::string(margin, ' ');
    result += word;
    column = (fits ? column + 1 : margin) + word.size();
  }
  return result + "\n";
}

std::string synopsis(const OptionInfo &option) {
  const std::string value =
      option.choices.empty() ? option.valueName : llvm::join(option.choices, "|");
  return llvm::join(option.names, ", ") + (value.empty() ? "" : " " + value);
}

std::string replaced(const std::string &text, char old, llvm::StringRef fresh) {
  return llvm::join(llvm::split(text, old), fresh);
}

std::string roff(const std::string &text) {
  return replaced(replaced(text, '-', "\\-"), '`', "\"");
}

bool takesPath(const OptionInfo &option) {
  return option.valueName == "FILE" || option.valueName == "PATH";
}

} // namespace

std::string help(const std::vector<OptionInfo> &options) {
  constexpr size_t margin = 32;
  std::string text = std::string("renest: ") + purpose + "\n\n";
  for (const char *usage : usages)
    text += std::string("  renest ") + usage + "\n";
  text += "\n" + wrapped(description, 0);
  std::string group;
  for (const OptionInfo &option : options) {
    if (option.group != group)
      text += "\n" + (group = option.group) + ":\n";
    std::string head = "  " + synopsis(option) + " ";
    head.resize(std::max(head.size(), margin), ' ');
    text += head + wrapped(option.description, margin);
  }
  return text + "\n" + wrapped(directives, 0) + "Exit status: " + exitStatus + "\n";
}

std::string manPage(const std::vector<OptionInfo> &options, const std::string &version) {
  std::string page = ".TH RENEST 1 \"\" \"renest " + version + "\"\n.SH NAME\nrenest \\- " +
                     purpose + "\n.SH SYNOPSIS\n";
  for (const char *usage : usages)
    page += ".SY renest\n" + roff(usage) + "\n.YS\n";
  page +=
      ".SH DESCRIPTION\n" + roff(description) + "\n.PP\n" + roff(directives) + "\n.SH OPTIONS\n";
  std::string group;
  for (const OptionInfo &option : options) {
    if (option.group != group)
      page += ".SS " + (group = option.group) + "\n";
    page += ".TP\n.B " + roff(synopsis(option)) + "\n" + roff(option.description) + ".\n";
  }
  return page + ".SH EXIT STATUS\n" + exitStatus +
         "\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set and not empty, turns colour off.\n";
}

std::string bashCompletion(const std::vector<OptionInfo> &options) {
  std::string names;
  std::string cases;
  for (const OptionInfo &option : options) {
    names += (names.empty() ? "" : " ") + llvm::join(option.names, " ");
    if (option.valueName.empty())
      continue;
    cases += "    " + llvm::join(option.names, "|") + ") ";
    if (!option.choices.empty())
      cases += "mapfile -t COMPREPLY < <(compgen -W '" + llvm::join(option.choices, " ") +
               "' -- \"$2\"); ";
    cases += "return ;;\n";
  }
  return "_renest() {\n  COMPREPLY=()\n  case $3 in\n" + cases +
         "  esac\n  if [[ $2 == -* ]]; then\n    mapfile -t COMPREPLY < <(compgen -W '" + names +
         "' -- \"$2\")\n  fi\n}\ncomplete -o default -F _renest renest\n";
}

std::string zshCompletion(const std::vector<OptionInfo> &options) {
  std::string script = "#compdef renest\n_arguments -S \\\n";
  for (const OptionInfo &option : options) {
    const std::string action = takesPath(option) ? "_files"
                               : option.choices.empty()
                                   ? " "
                                   : "(" + llvm::join(option.choices, " ") + ")";
    for (const std::string &name : option.names)
      script +=
          "  '" + name + "[" + replaced(replaced(option.description, '\'', R"('\'')"), ':', "\\:") +
          "]" +
          (option.valueName.empty() ? ""
                                    : ":" + replaced(option.valueName, ':', "\\:") + ":" + action) +
          "' \\\n";
  }
  return script + "  '*:file or folder:_files'\n";
}

std::string fishCompletion(const std::vector<OptionInfo> &options) {
  std::string script;
  for (const OptionInfo &option : options) {
    script += "complete -c renest";
    for (const std::string &name : option.names)
      script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!option.valueName.empty())
      script += takesPath(option) ? " -r" : " -x";
    if (!option.choices.empty())
      script += " -a '" + llvm::join(option.choices, " ") + "'";
    script += " -d '" + replaced(option.description, '\'', "\\'") + "'\n";
  }
  return script;
}

} // namespace renest
