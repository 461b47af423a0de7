! panels: solves the dense equations of a panel method with LAPACK's dgesv.
program panels
  implicit none
  integer, parameter :: count = 700
  real(8), allocatable :: influence(:, :), strengths(:)
  integer :: pivots(count), info, i, j
  allocate (influence(count, count), strengths(count))
  do
    do concurrent(j=1:count, i=1:count)
      influence(i, j) = 1 / (0.5d0 + abs(i - j))
    end do
    call random_number(strengths)
    call dgesv(count, 1, influence, count, pivots, strengths, count, info)
    if (info == 0) print '(i0)', 1
    flush (6)
  end do
end program
