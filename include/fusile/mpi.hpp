#pragma once

// Arrays that are cut along axis 0 among MPI's ranks. Link with fusile::mpi; see docs/mpi.md.

#include <fusile/fusile.hpp>
#include <fusile/mpi/algorithms.hpp>
#include <fusile/mpi/array.hpp>
#include <fusile/mpi/creation.hpp>
#include <fusile/mpi/elementwise.hpp>
#include <fusile/mpi/environment.hpp>
#include <fusile/mpi/reductions.hpp>

namespace fusile {

// So `fusile::sum(x)` takes either kind of array. These few names would hide the others.
using namespace mpi::functions;
using mpi::functions::copy;
using mpi::functions::map;
using mpi::functions::sort;

}  // namespace fusile
