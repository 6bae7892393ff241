#include "driver/exports.h"

#include "driver/verdict_wording.h"
#include "driver/wording.h"
#include "rewrite/permission_flags.h"

#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace renest {
namespace {

using List = llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

Value utf8(const std::string &text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

std::string printed(Object document) {
  return llvm::formatv("{0:2}\n", Value(std::move(document)));
}

template <typename Range, typename Convert>
List listOf(const Range &items, Convert convert) {
  return List(llvm::map_range(items, convert));
}

Value jsonNote(const Note &note) {
  Object object{{"text", utf8(note.text)}};
  if (note.where.line != 0)
    object["location"] = Object{{"path", utf8(shownPath(note.where.file))},
                                {"line", note.where.line},
                                {"column", note.where.column}};
  return object;
}

Value jsonProblem(const std::optional<Problem> &problem) {
  if (!problem)
    return nullptr;
  Value value = jsonNote({problem->where, problem->what()});
  (*value.getAsObject())["notes"] = listOf(problem->notes, jsonNote);
  return value;
}

Value jsonEdit(const TextEdit &edit) {
  return Object{{"offset", edit.span.begin},
                {"length", edit.span.end - edit.span.begin},
                {"text", utf8(edit.text)}};
}

unsigned lastLineOf(const Finding &finding, const SourceFile &source) {
  return source.lines.lineOf(std::max(finding.span.end, finding.span.begin + 1) - 1);
}

Value jsonVerdict(const std::optional<Verdict> &verdict) {
  if (!verdict)
    return nullptr;
  const std::optional<Timing> &timing = verdict->timing;
  return Object{{"result", nameOf(verdict->kind)},
                {"reason", utf8(verdict->reason)},
                {"input", utf8(verdict->input)},
                {"inputs", verdict->inputs},
                {"fastPathInputs", verdict->fastInputs},
                {"timing", !timing ? Value(nullptr)
                                   : Object{{"sizes", utf8(timing->sizes)},
                                            {"compiler", utf8(verdict->compiler)},
                                            {"originalSeconds", timing->originalSeconds},
                                            {"blockSeconds", timing->blockSeconds},
                                            {"fastPath", timing->isFast}}}};
}

Value jsonTuning(const std::optional<TuningResult> &tuning) {
  if (!tuning)
    return nullptr;
  return Object{{"gain", tuning->gain},
                {"plannersRecipe", utf8(tuning->plannersRecipe)},
                {"recipesTimed", tuning->recipesTimed},
                {"sizes", utf8(tuning->sizes)},
                {"reason", utf8(tuning->reason)}};
}

Value jsonStage(const NamedStage &stage) {
  const auto loop = [](const LoopType &each) -> Value {
    return Object{{"name", utf8(each.loop)}, {"type", each.type}};
  };
  const auto map = [](const IndexingMap &each) -> Value {
    return Object{{"array", utf8(each.array)},
                  {"indices", listOf(each.indices, utf8)},
                  {"role", each.isOutput ? "output" : "input"}};
  };
  return Object{{"operation", stage.name},
                {"variants", listOf(stage.variants, utf8)},
                {"statement", stage.statement},
                {"loopTypes", listOf(stage.loops, loop)},
                {"indexingMaps", listOf(stage.maps, map)}};
}

/// What JSON and SARIF both say of a nest.
Object propertiesOf(const Finding &finding) {
  const Operation operation = finding.operation.value_or(Operation());
  return Object{{"operation", finding.operation ? Value(operation.name) : nullptr},
                {"variants", listOf(operation.variants, utf8)},
                {"stages", listOf(operation.stages, jsonStage)},
                {"options", listOf(flagsOf(finding.uses), utf8)},
                {"changesRounding", finding.uses.reassociate},
                {"link", finding.uses.blas ? Value(blasLibrary) : nullptr},
                {"verification", jsonVerdict(finding.verdict)},
                {"tuning", jsonTuning(finding.tuning)}};
}

Value jsonNest(const Finding &finding, const Target &target, const Options &options) {
  const Location where = target.source->locate(finding.span.begin);
  Object nest{{"line", where.line},
              {"column", where.column},
              {"endLine", lastLineOf(finding, *target.source)},
              {"function", utf8(finding.function)},
              {"status", nameOf(finding.status)},
              {"message", utf8(describe(finding, options))},
              {"recipe", utf8(finding.recipe)},
              {"reason", jsonProblem(finding.reason)},
              {"loops", listOf(finding.loops, jsonNote)},
              {"statements", listOf(finding.statements, jsonNote)},
              {"dependences", listOf(finding.dependences, utf8)},
              {"edits", listOf(finding.edits(), jsonEdit)}};
  for (auto &[key, value] : propertiesOf(finding))
    nest[key] = std::move(value);
  return nest;
}

struct Rule {
  const char *meaning;
  const char *level;
};

const std::map<Finding::Status, Rule> sarifRules = {
    {Finding::Rewritten, {"A loop nest could be faster.", "warning"}},
    {Finding::Stale, {"A generated block no longer matches its loop.", "error"}},
    {Finding::Edited, {"A generated block was edited by hand.", "error"}},
    {Finding::Removed, {"A generated block is to be removed.", "note"}},
    {Finding::Failed, {"A bug in renest kept it from rewriting a nest.", "note"}}};

Value sarifText(const std::string &text) { return Object{{"text", utf8(text)}}; }

Value sarifArtifact(const std::string &path) {
  const std::string shown = shownPath(path);
  std::string uri = shown.starts_with('/') ? "file://" : "";
  for (const char c : shown)
    uri += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return Object{{"uri", uri}};
}

Value sarifLocations(const std::string &path, unsigned firstLine, unsigned lastLine) {
  Object place{{"artifactLocation", sarifArtifact(path)}};
  if (firstLine != 0)
    place["region"] = Object{{"startLine", firstLine}, {"endLine", lastLine}};
  return List{Object{{"physicalLocation", std::move(place)}}};
}

/// SARIF's columns count characters, and leave out a byte order mark.
size_t sarifColumn(const SourceFile &source, size_t offset) {
  const std::string_view before = ByteRange{lineStart(source.text, offset), offset}.of(source.text);
  return 1 + llvm::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
}

Value sarifReplacement(const TextEdit &edit, const SourceFile &source) {
  return Object{{"deletedRegion", Object{{"startLine", source.lines.lineOf(edit.span.begin)},
                                         {"startColumn", sarifColumn(source, edit.span.begin)},
                                         {"endLine", source.lines.lineOf(edit.span.end)},
                                         {"endColumn", sarifColumn(source, edit.span.end)}}},
                {"insertedContent", sarifText(edit.text)}};
}

Value sarifResult(const Finding &finding, const Target &target, const Options &options) {
  const SourceFile &source = *target.source;
  // In a message, brackets make links and braces make placeholders.
  std::string message;
  for (const char c : describe(finding, options))
    message += c == '[' || c == ']' || c == '\\' ? std::string{'\\', c}
                                                 : std::string(c == '{' || c == '}' ? 2 : 1, c);
  Object result{{"ruleId", nameOf(finding.status)},
                {"level", sarifRules.at(finding.status).level},
                {"message", sarifText(message)},
                {"properties", propertiesOf(finding)},
                {"locations", sarifLocations(target.path, source.lines.lineOf(finding.span.begin),
                                             lastLineOf(finding, source))}};

  if (const TextEdits edits = finding.edits(); !edits.empty()) {
    List replacements =
        listOf(edits, [&](const TextEdit &edit) { return sarifReplacement(edit, source); });
    result["fixes"] = List{
        Object{{"description", sarifText("Apply renest's change")},
               {"artifactChanges", List{Object{{"artifactLocation", sarifArtifact(target.path)},
                                               {"replacements", std::move(replacements)}}}}}};
  }
  return result;
}

/// A nest that needs no attention is no result, which code scanning would show as an alert.
Value sarifOtherNest(const Finding &finding, const Target &target) {
  Object nest = propertiesOf(finding);
  nest["status"] = nameOf(finding.status);
  nest["locations"] = sarifLocations(target.path, target.source->lines.lineOf(finding.span.begin),
                                     lastLineOf(finding, *target.source));
  return nest;
}

std::string forMake(const std::string &path) {
  std::string escaped;
  for (const char c : path)
    escaped += c == ' ' || c == '#' ? std::string{'\\', c} : std::string(c == '$' ? 2 : 1, c);
  return escaped;
}

} // namespace

std::string jsonReport(const Targets &targets, const Options &options) {
  List files;
  for (const Target &target : targets)
    files.push_back(Object{{"path", utf8(shownPath(target.path))},
                           {"error", jsonProblem(target.error)},
                           {"nests", listOf(target.findings, [&](const Finding &finding) {
                              return jsonNest(finding, target, options);
                            })}});
  return printed(Object{
      {"schemaVersion", 1}, {"renestVersion", options.version}, {"files", std::move(files)}});
}

std::string sarifReport(const Targets &targets, const Options &options) {
  List results;
  List errors;
  List others;
  for (const Target &target : targets) {
    if (target.error)
      errors.push_back(Object{{"level", "error"},
                              {"message", sarifText(target.error->what())},
                              {"locations", sarifLocations(target.path, 0, 0)}});
    for (const Finding &finding : target.findings)
      if (sarifRules.contains(finding.status))
        results.push_back(sarifResult(finding, target, options));
      else if (finding.operation)
        others.push_back(sarifOtherNest(finding, target));
  }
  List rules = listOf(sarifRules, [](const auto &rule) -> Value {
    return Object{{"id", nameOf(rule.first)}, {"shortDescription", sarifText(rule.second.meaning)}};
  });
  Object tool{
      {"driver",
       Object{{"name", "renest"}, {"version", options.version}, {"rules", std::move(rules)}}}};
  Object invocation{{"executionSuccessful", errors.empty()}};
  invocation["toolExecutionNotifications"] = std::move(errors);
  return printed(
      Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", List{Object{{"tool", std::move(tool)},
                                  {"columnKind", "unicodeCodePoints"},
                                  {"invocations", List{std::move(invocation)}},
                                  {"properties", Object{{"otherNests", std::move(others)}}},
                                  {"results", std::move(results)}}}}});
}

std::string fixesYaml(const Targets &targets, const Options &options) {
  namespace tooling = clang::tooling;
  tooling::TranslationUnitDiagnostics all;
  for (const Target &target : targets) {
    // Two nests' edits at one place would conflict, so those go together, with the first nest.
    TextEdits unclaimed = coalesce(target.edits());
    for (const Finding &finding : target.findings) {
      if (!finding.failsCheck())
        continue;
      tooling::Diagnostic &diagnostic = all.Diagnostics.emplace_back(
          std::string("renest-") + nameOf(finding.status), tooling::Diagnostic::Warning,
          std::filesystem::current_path().string());
      diagnostic.Message.Message = describe(finding, options);
      diagnostic.Message.FilePath = target.path;
      diagnostic.Message.FileOffset = finding.span.begin;
      for (const TextEdit &own : finding.edits()) {
        const auto edit = llvm::find_if(
            unclaimed, [&](const TextEdit &merged) { return merged.span.contains(own.span); });
        if (edit == unclaimed.end())
          continue;
        llvm::cantFail(diagnostic.Message.Fix[target.path].add(tooling::Replacement(
            target.path, edit->span.begin, edit->span.end - edit->span.begin, edit->text)));
        unclaimed.erase(edit);
      }
    }
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::yaml::Output output(stream);
  output << all;
  return text;
}

std::string depfile(const Target &target, const Options &options) {
  std::set<std::string> inputs = target.dependencies;
  inputs.insert({target.path, target.config->path});
  inputs.erase("");
  std::string rule = forMake(options.output) + ":";
  for (const std::string &input : inputs)
    rule += " \\\n  " + forMake(input);
  return rule + "\n";
}

} // namespace renest
