#pragma once

#include "store.hpp"

// The columns of a matrix, which lie along its last axis.
namespace fusile::nu {

/// The matrix's own names, or col0, col1 and so on.
std::vector<std::string> names_or_numbers(const named_matrix& given);

/// The position of the column that a string names, or that an int counts from 0.
std::int64_t column_number(const named_matrix& given, const item& name);

array column_at(const array& values, std::int64_t number);

/// Refuses any other rank than 2.
void require_table(const array& values, span at);

/// Refuses two names that are the same.
void require_distinct(const std::vector<std::string>& names, span at);

}  // namespace fusile::nu
