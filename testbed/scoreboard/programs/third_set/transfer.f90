! transfer: multiplies transfer matrices with the intrinsic matmul, which libgfortran holds.
program transfer_matrices
  implicit none
  integer, parameter :: side = 600
  real(8), allocatable :: layer(:, :), through(:, :)
  allocate (layer(side, side), through(side, side))
  call random_number(layer)
  do
    through = matmul(layer, layer)
    if (through(1, 1) > 0) print '(i0)', 1
    flush (6)
  end do
end program
