"""Everyday words for ImageNet's classes. A person says "horse" where ImageNet says "sorrel"."""

# Each word is followed by the classes that it covers, and a class may fit two. One that is not here keeps its name.
_TABLE = """
fish 0 1 5 6 389-397; shark 2-4; chicken 7 8; bird 9-23 80-83 85 86 91-96 127-129 131-144 146; owl 24; parrot 87-90;
duck 97 98; swan 100; penguin 145; salamander 25-29; frog 30-32; turtle 33-37; lizard 38-48; crocodile 49 50;
dinosaur 51; snake 52-68; spider 70 72-77; elephant 101 385 386; kangaroo 104; crab 118-121 125; lobster 122-124;
whale 147 148; dog 151-268 273; wolf 269-271; fox 277-280; cat 281-285; wild cat 286 287; leopard 288-290;
bear 294 295 297; polar bear 296; beetle 300 302-307; dragonfly 319 320; butterfly 321-326; rabbit 330-332;
squirrel 335; horse 339 603; pig 341-343; cattle 345 346 690; sheep 348 349; antelope 350-353; camel 354;
weasel 356-359; sloth 364; ape 365-369; monkey 370-382; lemur 383 384; red panda 387; panda 388;
aircraft 404 895 908; car 436 468 479 511 581 609 627 656 661 751 817; bus 654 705 779 829 874;
truck 569 675 717 864 867; train 466 547 565 705 820; bicycle 444 671 870 880; motorcycle 665 670;
boat 472 554 576 625 814; sailing boat 484 724 780 871 914; ship 403 510 628; bridge 821 839 888;
building 442 483 497 538 663 668 698 743 832 873; lighthouse 437; fence 489 716 912; tent 672; bench 703; sign 919;
mountain 970 979 980; coast 976-978; lake 975; reef 109 973; flower 984-986; plant pot 738; mushroom 947 991-997;
food 923-926 935 959 962 964 965; dessert 927-929 960; bread 930-932; vegetable 936-945; apple 948; burger 933;
coffee 504 967; wine 907 966; bottle 440 720 737 898; jug 725 899 901; shop 415 467 509 582 788 860 865;
books 453 454 624 921; sofa 831; chair 423 559 765; bed 564 750; cabinet 493 495 894; lamp 619 846; toilet 861;
laptop 620 681; computer 527 664 782; television 548 598 851; keyboard 508 810 878; phone 487 528 590 605;
camera 732 759; clock 409 530 892; watch 531 826; guitar 402 546; piano 579 881; gun 413 763 764;
shoe 502 514 630 770 774; bag 414 636 748; shirt 610; jeans 608; dress 578 601 689; swimwear 433 445 459 638 639 842;
sunglasses 836 837; teddy bear 850; baby 431 516 520 529 680; wedding 982; baseball 429 981; screenshot 916;
document 549 922; bin 412; washing machine 897
"""
# For when no everyday word is sure. ImageNet has no class for people and few for flowers, so it answers with what
# people wear, and with what grows, stands or settles beside flowers.
_BROAD_TABLE = """
animals 0-299 327-364 385-397; insects 300-326;
flowers 309 321-326 716 738 883 944 946 984-986 989;
people 399 400 411 416 433 445 447 452 457 459 474 501 515 552 568 578 585 601 608 610 614 617 638 639 643 645 652 655
667 678 689 697 735 775 808 824 834 836 837 841 842 869 887 903 906 981-983;
interior 423 453 493 495 516 526 532 548 559 564 598 619 648 750 762 765 789 794 799 831 846 851 861 894 896 904 905;
buildings 406 410 425 442 449 483 497 498 500 538 580 624 660 663 668 682 698 706 743 825 832 853 858 863 873 884 900;
vehicles 404 405 407 408 436 444 466 468 479 511 547 555 561 565 569 575 581 586 595 609 627 654 656 661 665 670 671 675
705 717 734 751 757 779 803 817 820 829 847 864 866 867 874 895 908;
boats 403 472 484 510 536 554 576 625 628 724 780 814 833 871 914;
landscape 460 525 646 912 958 970 972 974-980; food 766 809 923-969
"""


def _read(table: str) -> dict[int, list[str]]:
    everyday: dict[int, list[str]] = {}
    for entry in table.split(";"):
        word = " ".join(part for part in entry.split() if part.isalpha())
        for span in (part.split("-") for part in entry.split() if not part.isalpha()):
            for number in range(int(span[0]), int(span[-1]) + 1):
                everyday.setdefault(number, []).append(word)
    return everyday


EVERYDAY, BROAD = _read(_TABLE), _read(_BROAD_TABLE)
PRIMATES = range(365, 385)
