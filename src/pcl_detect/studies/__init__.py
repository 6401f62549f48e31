"""The long studies: grids of cells that are trained, scored and compared."""
