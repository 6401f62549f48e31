from pcl_detect.cli import main

main()
