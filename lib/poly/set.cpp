#include "poly/set.h"

#include "support/error.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <isl/version.h>

#include <algorithm>

// Every variable is an isl parameter, so that sets combine by name. isl passes a null argument on
// as a null result, so a chain of calls is checked once, at its end.

namespace renest {
namespace {

struct SessionState {
  isl_ctx *context = nullptr;
  Names invariants;
  /// What the parameters that are not plain variables stand for.
  std::map<std::string, Poly> opaque;
};
thread_local SessionState session;

[[noreturn]] void fail() {
  if (isl_ctx_last_error(session.context) == isl_error_quota)
    throw OverBudget();
  const char *message = isl_ctx_last_error_msg(session.context);
  // An argument that the budget made null is reported as invalid.
  isl_val *probe = isl_val_zero(session.context);
  if (probe == nullptr)
    throw OverBudget();
  isl_val_free(probe);
  throw std::logic_error(std::string("isl: ") + (message != nullptr ? message : "failed"));
}

bool truth(isl_bool answer) {
  if (answer == isl_bool_error)
    fail();
  return answer == isl_bool_true;
}

int count(isl_size size) {
  if (size < 0)
    fail();
  return size;
}

isl_val *number(int64_t value) { return isl_val_int_from_si(session.context, value); }

int64_t integer(isl_val *owned) {
  if (owned == nullptr)
    fail();
  const bool fits =
      isl_val_cmp_si(owned, INT32_MAX * 1024L) < 0 && isl_val_cmp_si(owned, INT32_MIN * 1024L) > 0;
  const int64_t value = fits ? isl_val_get_num_si(owned) : 0;
  isl_val_free(owned);
  if (!fits)
    throw Refusal("the bounds of these loops need constants that are too large");
  return value;
}

bool isPiecewise(const Atom &atom) {
  if (atom.kind == Atom::Variable || atom.kind == Atom::Value)
    return false;
  const bool divides = atom.kind == Atom::Quotient || atom.kind == Atom::Remainder;
  if (divides && atom.operands[1].constant().value_or(0) <= 0)
    return false;
  return std::ranges::all_of(atom.operands, [](const Poly &each) { return isAffine(each); });
}

bool readsData(const Atom &atom) { return atom.key.find('{') != std::string::npos; }

/// The parameter that stands for a monomial.
std::string parameterOf(const Monomial &monomial) {
  if (monomial.size() == 1 && monomial[0]->kind == Atom::Variable)
    return monomial[0]->key;
  const Poly product(monomial, 1);
  if (!isAffine(product))
    throw std::logic_error("not affine: " + product.str());
  return session.opaque.emplace("@" + product.str(), product).first->first;
}

void collectParameters(const Poly &poly, Names &names) {
  for (const auto &[monomial, coefficient] : poly.terms()) {
    if (monomial.size() == 1 && isPiecewise(*monomial[0])) {
      for (const Poly &operand : monomial[0]->operands)
        collectParameters(operand, names);
    } else if (!monomial.empty()) {
      names.insert(parameterOf(monomial));
    }
  }
}

void collectParameters(const Condition &condition, Names &names) {
  collectParameters(condition.poly, names);
  for (const Condition &operand : condition.operands)
    collectParameters(operand, names);
}

class Builder {
public:
  template <typename Formula>
  explicit Builder(const Formula &formula) {
    collectParameters(formula, names_);
    space_ = isl_space_params_alloc(session.context, names_.size());
    unsigned position = 0;
    for (const std::string &name : names_)
      space_ = isl_space_set_dim_id(space_, isl_dim_param, position++,
                                    isl_id_alloc(session.context, name.c_str(), nullptr));
  }
  ~Builder() { isl_space_free(space_); }
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;

  isl_set *build(const Condition &condition) const {
    switch (condition.kind) {
    case Condition::AtLeastZero:
      return isl_pw_aff_nonneg_set(build(condition.poly));
    case Condition::Zero:
      return isl_pw_aff_zero_set(build(condition.poly));
    case Condition::NonZero:
      return isl_pw_aff_non_zero_set(build(condition.poly));
    case Condition::Or: {
      isl_set *any = isl_set_empty(isl_space_copy(space_));
      for (const Condition &operand : condition.operands)
        any = isl_set_union(any, build(operand));
      return any;
    }
    default:
      return buildAll(condition.operands);
    }
  }

private:
  static bool isLinear(const Poly &poly) {
    return std::ranges::none_of(poly.terms(), [](const auto &term) {
      return term.first.size() == 1 && isPiecewise(*term.first[0]);
    });
  }

  int positionOf(const Monomial &monomial) const {
    return static_cast<int>(std::distance(names_.begin(), names_.find(parameterOf(monomial))));
  }

  /// The linear constraints go into one matrix, which is several times as fast as intersecting.
  isl_set *buildAll(const std::vector<Condition> &conjuncts) const {
    std::vector<const Poly *> equalities;
    std::vector<const Poly *> inequalities;
    std::vector<const Condition *> others;
    for (const Condition &each : conjuncts) {
      if (each.kind == Condition::Zero && isLinear(each.poly))
        equalities.push_back(&each.poly);
      else if (each.kind == Condition::AtLeastZero && isLinear(each.poly))
        inequalities.push_back(&each.poly);
      else
        others.push_back(&each);
    }
    isl_set *all = isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
        isl_space_copy(space_), matrix(equalities), matrix(inequalities), isl_dim_cst,
        isl_dim_param, isl_dim_set, isl_dim_div));
    for (const Condition *other : others)
      all = isl_set_intersect(all, build(*other));
    return all;
  }

  isl_mat *matrix(const std::vector<const Poly *> &rows) const {
    const int columns = static_cast<int>(names_.size()) + 1;
    isl_mat *result =
        isl_mat_add_zero_rows(isl_mat_alloc(session.context, 0, columns), rows.size());
    int row = 0;
    for (const Poly *poly : rows) {
      for (const auto &[monomial, coefficient] : poly->terms())
        result = isl_mat_set_element_val(
            result, row, monomial.empty() ? 0 : positionOf(monomial) + 1, number(coefficient));
      ++row;
    }
    return result;
  }

  isl_pw_aff *build(const Poly &poly) const {
    isl_aff *linear = isl_aff_zero_on_domain_space(isl_space_copy(space_));
    std::vector<isl_pw_aff *> parts;
    for (const auto &[monomial, coefficient] : poly.terms()) {
      if (monomial.empty())
        linear = isl_aff_set_constant_val(linear, number(coefficient));
      else if (monomial.size() == 1 && isPiecewise(*monomial[0]))
        parts.push_back(isl_pw_aff_scale_val(build(*monomial[0]), number(coefficient)));
      else
        linear = isl_aff_set_coefficient_val(linear, isl_dim_param, positionOf(monomial),
                                             number(coefficient));
    }
    isl_pw_aff *sum = isl_pw_aff_from_aff(linear);
    for (isl_pw_aff *part : parts)
      sum = isl_pw_aff_add(sum, part);
    return sum;
  }

  isl_pw_aff *build(const Atom &atom) const {
    isl_pw_aff *a = build(atom.operands[0]);
    isl_pw_aff *b = build(atom.operands[1]);
    switch (atom.kind) {
    case Atom::Min:
      return isl_pw_aff_min(a, b);
    case Atom::Max:
      return isl_pw_aff_max(a, b);
    case Atom::Quotient:
      return isl_pw_aff_tdiv_q(a, b);
    case Atom::Remainder:
      return isl_pw_aff_tdiv_r(a, b);
    case Atom::FloorQuotient:
      return isl_pw_aff_floor(isl_pw_aff_div(a, b));
    default:
      return isl_pw_aff_cond(isl_set_indicator_function(isl_pw_aff_nonneg_set(a)), b,
                             build(atom.operands[2]));
    }
  }

  Names names_;
  isl_space *space_ = nullptr;
};

Poly parameterNamed(const char *name) {
  if (name == nullptr)
    fail();
  const auto found = session.opaque.find(name);
  return found == session.opaque.end() ? Poly::variable(name) : found->second;
}

/// The numerator of an affine expression.
Poly polyOf(isl_aff *owned) {
  const std::unique_ptr<isl_aff, decltype(&isl_aff_free)> holder(
      isl_aff_scale_val(owned, isl_aff_get_denominator_val(owned)), isl_aff_free);
  isl_aff *aff = holder.get();
  Poly poly = integer(isl_aff_get_constant_val(aff));
  for (int at = 0; at < count(isl_aff_dim(aff, isl_dim_param)); ++at)
    if (const int64_t factor = integer(isl_aff_get_coefficient_val(aff, isl_dim_param, at)))
      poly += factor * parameterNamed(isl_aff_get_dim_name(aff, isl_dim_param, at));
  for (int at = 0; at < count(isl_aff_dim(aff, isl_dim_div)); ++at)
    if (const int64_t factor = integer(isl_aff_get_coefficient_val(aff, isl_dim_div, at))) {
      isl_aff *fraction = isl_aff_get_div(aff, at);
      const int64_t divisor = integer(isl_aff_get_denominator_val(fraction));
      poly += factor * Poly::floorQuotient(polyOf(fraction), divisor);
    }
  return poly;
}

template <typename Object, typename Free>
auto owning(Object *object, Free free) {
  return std::unique_ptr<Object, Free>(object, free);
}

} // namespace

PolySession::PolySession(Names invariants) {
  session = {isl_ctx_alloc(), std::move(invariants), {}};
  isl_options_set_on_error(session.context, ISL_ON_ERROR_CONTINUE);
}

PolySession::~PolySession() {
  isl_ctx_free(session.context);
  session = {};
}

void PolySession::allow(unsigned long operations) {
  isl_ctx_reset_error(session.context);
  isl_ctx_reset_operations(session.context);
  isl_ctx_set_max_operations(session.context, operations);
}

std::string PolySession::islVersion() { return isl_version(); }

bool isInvariant(const Names &variables) {
  return std::ranges::includes(session.invariants, variables);
}

bool isAffine(const Poly &poly) {
  return std::ranges::all_of(poly.terms(), [](const auto &term) {
    const Monomial &monomial = term.first;
    if (monomial.size() == 1 && (monomial[0]->kind == Atom::Variable || isPiecewise(*monomial[0])))
      return true;
    return std::ranges::all_of(monomial, [](const AtomPtr &atom) {
      return !readsData(*atom) && isInvariant(atom->variables);
    });
  });
}

bool isAffine(const Condition &condition) {
  return isAffine(condition.poly) &&
         std::ranges::all_of(condition.operands, [](const auto &each) { return isAffine(each); });
}

Set::Set(isl_set *owned) : set_(owned, isl_set_free) {
  if (owned == nullptr)
    fail();
}
Set::Set() : Set(Condition{}) {}
Set::Set(const Condition &affine)
    : Set(Builder(affine).build(affine.kind == Condition::And
                                    ? affine
                                    : Condition{.kind = Condition::And, .operands = {affine}})) {}

isl_set *Set::copy() const { return isl_set_copy(set_.get()); }

bool Set::isEmpty() const { return truth(isl_set_is_empty(set_.get())); }
bool Set::implies(const Set &other) const {
  return truth(isl_set_is_subset(set_.get(), other.set_.get()));
}
bool Set::isConvex() const { return count(isl_set_n_basic_set(set_.get())) <= 1; }

Set Set::operator&(const Set &other) const {
  Set both(isl_set_intersect(copy(), other.copy()));
  return both.isConvex() ? both : Set(isl_set_coalesce(both.copy()));
}
Set Set::operator|(const Set &other) const {
  return Set(isl_set_coalesce(isl_set_union(copy(), other.copy())));
}
Set Set::operator-(const Set &other) const {
  return Set(isl_set_coalesce(isl_set_subtract(copy(), other.copy())));
}

Set Set::without(const Names &variables) const {
  isl_set *result = copy();
  for (const std::string &name : variables)
    if (const int at = isl_set_find_dim_by_name(result, isl_dim_param, name.c_str()); at >= 0)
      result = isl_set_project_out(result, isl_dim_param, at, 1);
  return Set(isl_set_coalesce(result));
}

Set Set::keeping(const Names &variablesBesideInvariants) const {
  Names others;
  for (int at = 0; at < count(isl_set_dim(set_.get(), isl_dim_param)); ++at) {
    const std::string name = isl_set_get_dim_name(set_.get(), isl_dim_param, at);
    if (name[0] != '@' && !session.invariants.contains(name) &&
        !variablesBesideInvariants.contains(name))
      others.insert(name);
  }
  return without(others);
}

Set Set::renamed(const std::string &from, const std::string &to) const {
  Set rest = without({to});
  const int at = isl_set_find_dim_by_name(rest.set_.get(), isl_dim_param, from.c_str());
  if (at < 0)
    return rest;
  return Set(isl_set_set_dim_id(rest.copy(), isl_dim_param, at,
                                isl_id_alloc(session.context, to.c_str(), nullptr)));
}

Set Set::given(const Set &known) const {
  return Set(isl_set_coalesce(isl_set_gist(isl_set_compute_divs(copy()), known.copy())));
}

Set Set::hull() const {
  return Set(isl_set_from_basic_set(isl_basic_set_remove_redundancies(
      isl_basic_set_remove_divs(isl_set_simple_hull(isl_set_remove_divs(copy()))))));
}

std::vector<Set> Set::pieces() const {
  const auto list = owning(isl_set_get_basic_set_list(set_.get()), isl_basic_set_list_free);
  std::vector<Set> result;
  for (int at = 0; at < count(isl_basic_set_list_size(list.get())); ++at)
    if (Set piece(isl_set_from_basic_set(isl_basic_set_list_get_at(list.get(), at)));
        !piece.isEmpty())
      result.push_back(std::move(piece));
  return result;
}

Condition Set::condition() const {
  const Set known(isl_set_remove_redundancies(isl_set_compute_divs(copy())));
  const auto list = owning(isl_set_get_basic_set_list(known.set_.get()), isl_basic_set_list_free);
  Condition any = Condition::never();
  for (int piece = 0; piece < count(isl_basic_set_list_size(list.get())); ++piece) {
    const auto basic = owning(isl_basic_set_list_get_at(list.get(), piece), isl_basic_set_free);
    const auto constraints =
        owning(isl_basic_set_get_constraint_list(basic.get()), isl_constraint_list_free);
    Condition all;
    for (int at = 0; at < count(isl_constraint_list_size(constraints.get())); ++at) {
      const auto each =
          owning(isl_constraint_list_get_at(constraints.get(), at), isl_constraint_free);
      const Poly poly = polyOf(isl_constraint_get_aff(each.get()));
      all = all &&
            (truth(isl_constraint_is_equality(each.get())) ? equal(poly, 0) : atLeast(poly, 0));
    }
    any = any || all;
  }
  return any;
}

Substitution Set::sample() const {
  const auto point = owning(isl_set_sample_point(copy()), isl_point_free);
  Substitution values;
  for (int at = 0; at < count(isl_set_dim(set_.get(), isl_dim_param)); ++at)
    values[isl_set_get_dim_name(set_.get(), isl_dim_param, at)] =
        integer(isl_point_get_coordinate_val(point.get(), isl_dim_param, at));
  return values;
}

std::optional<int64_t> Set::maxOf(const Poly &affine) const {
  const Set values = *this & equal(Poly::variable("$value"), affine);
  const int at = isl_set_find_dim_by_name(values.set_.get(), isl_dim_param, "$value");
  isl_val *most = isl_set_dim_max_val(
      isl_set_move_dims(isl_set_from_params(values.copy()), isl_dim_set, 0, isl_dim_param, at, 1),
      0);
  if (most != nullptr && isl_val_is_int(most) == isl_bool_false) {
    isl_val_free(most);
    return {};
  }
  return integer(most);
}

} // namespace renest
