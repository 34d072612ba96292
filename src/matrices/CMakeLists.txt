target_sources(fusile_objects PRIVATE batch.cpp cholesky.cpp covariance.cpp decompositions.cpp
  entries.cpp equilibrate.cpp inverses.cpp jacobi.cpp joining.cpp library.cpp lu.cpp matmul.cpp
  measures.cpp parts.cpp qr.cpp solve.cpp spectra.cpp tensordot.cpp triangular.cpp)
