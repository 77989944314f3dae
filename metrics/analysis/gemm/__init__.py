"""What GEMM libraries reveal of their tiles: Tensile in its names, CLBlast in its tuning database."""
