#include "verify/harness_source.h"

#include "support/text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

namespace renest {
namespace {

using inputs::Instance;
using inputs::Variable;
using llvm::formatv;
using Texts = std::vector<std::string>;

/// The nest's lines, without and with the block.
struct Versions {
  size_t begin = 0;
  std::string original;
  std::string block;
};

Versions versionsOf(const Subject &subject) {
  TextEdits edits = subject.block;
  const size_t begin = edits.front().span.begin;
  const size_t end = std::max(subject.nest.end, edits.back().span.end);
  if (edits.front().span.end <= subject.nest.begin)
    edits.front().text += "if (renestFallBack()) {} else\n";
  for (TextEdit &edit : edits)
    edit.span = {edit.span.begin - begin, edit.span.end - begin};
  const std::string_view lines = ByteRange{begin, end}.of(subject.text);
  return {begin, std::string(lines), applyEdits(lines, edits)};
}

/// Each declaration opens a scope, because two may have one name, and C89 wants them first.
std::string bodyOf(const Instance &instance, const std::string &nest) {
  std::string text = "{\n";
  for (const inputs::Declaration &declaration : instance.declarations) {
    if (!declaration.text.empty()) {
      text += declaration.text + "\n{\n";
      continue;
    }
    const Variable &local = instance.variables[declaration.variable];
    text += formatv(local.kind == Variable::LocalArray
                        ? "{0}; __builtin_memcpy((void *)&{1}, renestVariables[{2}], sizeof {1});"
                        : "{0} = *(__typeof__({1}) *)renestVariables[{2}];",
                    local.declaration, local.name, declaration.variable);
    text += "\n{\n";
  }
  text += "{\n" + nest + "\n}\n";
  for (const auto &[index, variable] : llvm::enumerate(instance.variables))
    if (variable.isLiveAfter && variable.kind != Variable::Reference &&
        variable.kind != Variable::Global)
      text += formatv("__builtin_memcpy(renestVariables[{0}], (const void *)&{1}, sizeof {1});\n",
                      index, variable.name);
  return text + std::string(instance.declarations.size() + 1, '}');
}

std::string dispatchOf(const Instance &instance, const std::string &suffix,
                       const Texts &arguments) {
  std::string text = "{\nif (renestVersion == RenestLocating) {\n";
  for (const auto &[index, variable] : llvm::enumerate(instance.variables))
    if (variable.kind == Variable::Global)
      text += formatv("renestLocate({0}, &{1});\n", index, variable.name);
  const std::string call = suffix + "(" + joined(arguments, ", ") + ");\n";
  return text + "} else if (renestVersion == RenestOriginal)\nrenestOriginal" + call +
         "else\nrenestBlock" + call + "}";
}

/// C has no local functions, so these follow the nest's own, with the macros that the nest saw.
std::string functionsFor(const Instance &instance, size_t number, const Versions &versions) {
  Texts parameters;
  Texts arguments;
  for (const auto &[index, variable] : llvm::enumerate(instance.variables))
    if (variable.kind == Variable::Parameter) {
      parameters.push_back(variable.declaration);
      arguments.push_back(formatv("*(__typeof__({0}) *)renestVariables[{1}]",
                                  variable.typeText.empty() ? "void *" : variable.typeText, index));
    }
  std::string text;
  for (const auto &[name, definition] : instance.changedMacros)
    text += formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}\n", name, definition);
  for (const auto &[name, nest] :
       {std::pair("Original", versions.original), std::pair("Block", versions.block)})
    text +=
        formatv("static __attribute__((__noinline__)) void renest{0}{1}({2}) {3}\n", name, number,
                parameters.empty() ? "void" : joined(parameters, ", "), bodyOf(instance, nest));
  text += formatv("static void renestRun{0}(int renestVersion) {1}\n"
                  "static __attribute__((__constructor__(101))) void renestAdd{0}(void) {{\n"
                  "renestRegister(\"{0}\", {0}, renestRun{0});\n}\n",
                  number, dispatchOf(instance, std::to_string(number), arguments));
  for (const auto &[name, definition] : instance.changedMacros)
    text += "#pragma pop_macro(\"" + name + "\")\n";
  return text;
}

/// A file may be included many times. Each time that the nest is met, the next macro is defined.
void addFunctions(const inputs::Context &context, const Subject &subject,
                  std::map<std::string, TextEdits> &edits) {
  const Versions versions = versionsOf(subject);
  std::string counter = "#if 0\n";
  for (const auto &[number, instance] : llvm::enumerate(context.instances)) {
    counter += formatv("#elif !defined RENEST_MET_{0}\n#define RENEST_MET_{0}\n", number);
    edits[instance.functionFile].push_back(
        {{instance.functionEnd, instance.functionEnd},
         formatv("\n#if defined RENEST_MET_{0} && !defined RENEST_ADDED_{0}\n"
                 "#define RENEST_ADDED_{0}\n{1}#endif\n",
                 number, functionsFor(instance, number, versions))});
  }
  edits[subject.path].push_back({{versions.begin, versions.begin}, counter + "#endif\n"});
}

/// A constant expression: which of the instances is being compiled, or -1.
std::string instanceNumberOf(const std::vector<Instance> &instances) {
  const auto isAlike = [](const Variable &a, const Variable &b) {
    return a.name == b.name && a.kind == b.kind;
  };
  std::string text;
  for (const auto &[number, instance] : llvm::enumerate(instances)) {
    if (!llvm::equal(instance.variables, instances[0].variables, isAlike))
      continue;
    for (const auto &[index, variable] : llvm::enumerate(instance.variables))
      if (instances.size() > 1 && !variable.typeText.empty())
        text += formatv("__is_same(RenestType{0}, {1}) && ", index, variable.typeText);
    text += formatv("true ? {0} : ", number);
  }
  return "(" + text + "-1)";
}

/// Lambdas beside the nest see all that it sees, and are instantiated along with it.
TextEdit lambdasFor(const inputs::Context &context, const Subject &subject) {
  const Instance &instance = context.instances[0];
  const Versions versions = versionsOf(subject);
  std::string text = "if (false) {\n";
  std::string capture;
  Texts parameters;
  Texts arguments;
  for (const auto &[index, variable] : llvm::enumerate(instance.variables)) {
    text += formatv("typedef decltype({0}) RenestType{1};\n", variable.name, index);
    if (variable.kind == Variable::This)
      capture = "this";
    if (variable.kind == Variable::This || variable.kind == Variable::Global)
      continue;
    parameters.push_back(formatv("RenestType{0} {1}{2}", index,
                                 variable.kind == Variable::Reference ? "&" : "", variable.name));
    arguments.push_back(formatv("renestAs<RenestType{0}>(renestVariables[{0}])", index));
  }
  text += "auto renestEntry = [" + capture + "](int renestVersion) {\n";
  for (const auto &[name, nest] :
       {std::pair("Original", versions.original), std::pair("Block", versions.block)})
    text += formatv("auto renest{0} = [{1}]({2}) __attribute__((__noinline__)) {3};\n", name,
                    capture, joined(parameters, ", "), bodyOf(instance, nest));
  text += dispatchOf(instance, "", arguments) + "\n};\n(void)&RenestEntry<decltype(renestEntry), " +
          instanceNumberOf(context.instances) + ">::renestRegistration;\n} else\n";
  return {{versions.begin, versions.begin}, text};
}

std::string textOf(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw Refusal("cannot read " + ticked(path) + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

} // namespace

std::vector<HarnessFile> harnessFiles(const Subject &subject, const inputs::Context &context,
                                      const std::filesystem::path &folder) {
  std::map<std::string, TextEdits> edits;
  if (context.isCxx)
    edits[subject.path] = {lambdasFor(context, subject)};
  else
    addFunctions(context, subject, edits);

  edits.try_emplace(context.mainFile);
  for (size_t count = 0; std::exchange(count, edits.size()) != edits.size();)
    for (const inputs::Inclusion &inclusion : context.inclusions)
      if (edits.contains(inclusion.file))
        edits.try_emplace(inclusion.from);
  const auto placeOf = [&](const std::string &path) {
    const auto copy = edits.find(path);
    return copy == edits.end()
               ? std::filesystem::path(path)
               : folder / ("copy" + std::to_string(std::distance(edits.begin(), copy)));
  };
  // The copies are in another folder, so they name their includes in full.
  for (const inputs::Inclusion &inclusion : context.inclusions)
    if (edits.contains(inclusion.from))
      edits[inclusion.from].push_back(
          {{inclusion.begin, inclusion.end}, '"' + placeOf(inclusion.file).string() + '"'});

  std::vector<HarnessFile> files;
  for (const auto &[path, changes] : edits)
    files.insert(
        path == context.mainFile ? files.begin() : files.end(),
        {placeOf(path),
         applyEdits(path == subject.path ? std::string(subject.text) : textOf(path), changes)});
  return files;
}

} // namespace renest
