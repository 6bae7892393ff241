#include "frontend/builder/spelling.h"

#include "frontend/builder/types.h"

#include "clang/AST/DeclCXX.h"

namespace renest::builder {
using namespace clang;
namespace {

void addCell(std::vector<Cell> &cells, const Cell &cell) {
  if (llvm::none_of(cells,
                    [&](const Cell &other) { return other.addressText == cell.addressText; }))
    cells.push_back(cell);
}

/// The invariant of an index such as `k + 1`, or "" for a constant.
std::optional<std::string> invariantOfIndex(const ExprPtr &index) {
  const IndexForm form = exactForm(index);
  if (!form.provided.isTrue() || varies(form.poly.variables()))
    return {};
  return form.poly.constant() ? "" : (form.poly - form.poly.constantTerm()).asVariable();
}

/// Walks from a place's root to its end.
class Walk {
public:
  Walk(const Speller &speller, const Place &place, Aspect wanted)
      : speller_(speller), around_(speller.around), place_(place), wanted_(wanted),
        isWrittenInside_(speller.lessons.written.contains(writtenInside(place))) {}

  Spelling run() {
    start();
    for (at_ = 0; at_ < place_.steps.size(); ++at_) {
      const Step &step = place_.steps[at_];
      if (step.kind == Step::Member)
        member(*step.field);
      else if (step.index)
        element(step);
      else
        toPointer(step);
      isConst_ |= step.type.isConstQualified();
    }
    return result_;
  }

private:
  void start() {
    isConst_ = place_.rootType.isConstQualified();
    const VarDecl *variable = place_.variable;
    if (!variable) {
      enterPointee("this");
      return;
    }
    const auto name = around_.nameOf(*variable);
    if (!name)
      throw Refusal(
          "`" + variable->getNameAsString() +
          "` cannot be named above the nest; rename what hides it, or declare it earlier");
    result_.text = *name;
    result_.name = variable->getNameAsString();
    result_.declarations.push_back(variable);
    const bool isConstant = variable->getType().isConstant(around_.ast);
    const bool isShared =
        around_.usage.of(*variable).isExposed ||
        (isWrittenInside_ && variable->getType()->getBaseElementTypeUnsafe()->isRecordType());
    if (!isShared || isConstant)
      return;
    enterObject();
    // Compilers warn of the size of a parameter that is declared as an array.
    if (const auto *parameter = dyn_cast<ParmVarDecl>(variable);
        parameter && parameter->getOriginalType()->isArrayType())
      result_.home = {"&" + *name, "sizeof &*" + *name};
  }

  void enterObject() {
    result_.home = {"&" + result_.text, "sizeof " + result_.text};
    pointer_.clear();
  }

  void enterPointee(const std::string &pointer) {
    pointer_ = pointer;
    result_.text = "(*" + pointer + ")";
    result_.home = {pointer, "sizeof *" + pointer};
  }

  void readHere() {
    if (result_.home)
      addCell(result_.cells, *result_.home);
    result_.isPlain &= at_ == 0 && !result_.home;
  }

  /// One cell for a whole struct keeps the guard short, unless the nest writes another part of it.
  void narrowHome() {
    if (result_.home && isWrittenInside_ && !result_.hasGetter)
      enterObject();
    pointer_.clear();
  }

  void member(const FieldDecl &field) {
    if (field.isAnonymousStructOrUnion())
      return;
    const std::string prefix = pointer_.empty() ? result_.text + "." : pointer_ + "->";
    const std::string name = field.getName().trim('_').str();
    const bool isGoodName = !name.empty() && !llvm::isDigit(name[0]);
    result_.name = !result_.name.empty() ? result_.name + "_" + name
                   : isGoodName          ? name
                                         : field.getNameAsString();
    result_.declarations.push_back(&field);
    size_t owner = at_;
    while (owner > 0 && place_.steps[owner - 1].field &&
           place_.steps[owner - 1].field->isAnonymousStructOrUnion())
      --owner;
    const CXXRecordDecl *object = place_.prefix(owner).type()->getAsCXXRecordDecl();
    if (!object || around_.canName(*object, field))
      result_.text = prefix + field.getNameAsString();
    else
      useGetter(*object, field, prefix);
    if (field.getType()->isReferenceType()) {
      isConst_ = false;
      result_.isPlain = false;
      enterObject();
    } else {
      narrowHome();
    }
  }

  void useGetter(const CXXRecordDecl &object, const FieldDecl &field, const std::string &prefix) {
    const bool isLast = at_ + 1 == place_.steps.size();
    const Aspect wanted = isLast                        ? wanted_
                          : place_.steps[at_ + 1].index ? Aspect::Data
                                                        : Aspect::Whole;
    const auto getter = findGetter(around_, object, isConst_, field, wanted);
    if (!getter) {
      const std::string name = field.getNameAsString();
      if (field.getAccess() == AS_public)
        throw Refusal("`" + name + "` is hidden or out of reach in `" + object.getNameAsString() +
                      "`; rename it, or inherit publicly");
      throw Refusal("`" + name + "` is private to `" + object.getNameAsString() +
                    "`; give that class a public const function that only returns `" + name + "`");
    }
    result_.text = prefix + getter->call;
    if (getter->isProbe)
      result_.text = "(&" + result_.text + ")";
    // It may subscript an empty container.
    if (getter->gives == Aspect::Data)
      result_.needs.push_back(result_.text);
    if (isLast)
      result_.gives = getter->gives;
    result_.hasGetter = true;
    result_.isPlain = false;
  }

  void toPointer(const Step &step) {
    readHere();
    const std::string type = speller_.types.spell(step.type);
    result_.text = step.kind == Step::Unwrap ? result_.text + ".get()"
                   : around_.isCxx() ? "reinterpret_cast<" + type + ">(" + result_.text + ")"
                                     : "((" + type + ")" + result_.text + ")";
    result_.home.reset();
    result_.isPlain = false;
  }

  std::string indexText(const ExprPtr &index) {
    const int64_t constant = exactForm(index).poly.constantTerm();
    const std::string name = *invariantOfIndex(index);
    if (name.empty())
      return std::to_string(constant);
    const DraftInvariant &used = speller_.draft.invariant(name);
    for (const Cell &cell : used.invariant.cells)
      addCell(result_.cells, cell);
    llvm::append_range(result_.needs, used.needs);
    result_.isPlain = false;
    return used.invariant.text +
           (constant == 0 ? ""
                          : (constant < 0 ? " - " : " + ") + std::to_string(std::abs(constant)));
  }

  void element(const Step &step) {
    const QualType whole = place_.prefix(at_).type();
    if (step.kind == Step::Through || containerOf(whole) == Container::Span)
      readHere();
    const std::string base = result_.text;
    const std::string index = indexText(step.index);
    result_.text += "[" + index + "]";
    const bool isNumbered = llvm::all_of(index, llvm::isDigit);
    if (isNumbered && !(step.kind == Step::Through && index == "0"))
      result_.name += "_" + index;
    if (step.kind == Step::Inner) {
      narrowHome();
      if (isNumbered && std::stoll(index) < extentOf(whole).value_or(0))
        return;
    } else {
      isConst_ &= containerOf(whole) == Container::Vector;
      result_.isPlain &= step.kind == Step::Through;
      if (step.kind == Step::Through && index == "0")
        enterPointee(base);
      else
        enterObject();
    }
    result_.needs.push_back(result_.text);
  }

  const Speller &speller_;
  Surroundings &around_;
  const Place &place_;
  Aspect wanted_;
  bool isWrittenInside_;
  size_t at_ = 0;
  Spelling result_;
  /// Set while the text is `(*pointer)`.
  std::string pointer_;
  bool isConst_ = false;
};

} // namespace

std::vector<Cell> Spelling::allCells() const {
  std::vector<Cell> all = cells;
  if (home)
    addCell(all, *home);
  return all;
}

std::string writtenInside(const Place &place) { return "inside " + place.prefix(0).key(); }

bool Speller::isFixed(const Place &place) const {
  return llvm::all_of(place.steps,
                      [](const Step &step) { return !step.index || invariantOfIndex(step.index); });
}

Spelling Speller::spell(const Place &place, Aspect wanted) const {
  return Walk(*this, place, wanted).run();
}

std::string Speller::quote(const Place &place) const {
  std::string text = place.variable ? place.variable->getNameAsString() : "";
  for (size_t at = 0; at < place.steps.size(); ++at) {
    const Step &step = place.steps[at];
    const bool isArrow = step.kind == Step::Through && isZero(step.index) &&
                         at + 1 < place.steps.size() && place.steps[at + 1].field;
    if (step.field)
      text += (text.empty() || text.ends_with(">") ? "" : ".") + step.field->getNameAsString();
    else if (step.index)
      text += isArrow ? "->" : "[...]";
  }
  return "`" + text + "`";
}

} // namespace renest::builder
