"""What each class of the benchmark collections is called. Translations and accepted names are model-labelled."""

from dataclasses import dataclass

# label | its name in English | German | French | other words that name it rightly (a broader word does not)
_TABLE = """
[caltech_a]
Faces | faces | Gesichter | visages | portrait, selfie, people
Motorbikes | motorbikes | Motorräder | motos | motorcycle, dirt bike
airplanes | airplanes | Flugzeuge | avions | plane, airliner, aircraft, jet, biplane
ant | ant | Ameise | fourmi
bass | bass | Barsch | perche | fish
binocular | binocular | Fernglas | jumelles
brain | brain | Gehirn | cerveau
buddha | buddha | Buddha | bouddha | statue
camera | camera | Kamera | appareil photo
car_side | car side | Auto von der Seite | voiture de côté | car
cellphone | cellphone | Handy | téléphone portable | phone
chandelier | chandelier | Kronleuchter | lustre
cougar_face | cougar face | Pumagesicht | tête de puma | cougar
crayfish | crayfish | Flusskrebs | écrevisse
crocodile_head | crocodile head | Krokodilkopf | tête de crocodile | crocodile, alligator
dalmatian | dalmatian | Dalmatiner | dalmatien | dog
dolphin | dolphin | Delfin | dauphin
electric_guitar | electric guitar | E-Gitarre | guitare électrique | guitar
emu | emu | Emu | émeu
ewer | ewer | Kanne | aiguière | jug
flamingo | flamingo | Flamingo | flamant rose
garfield | garfield | Garfield | Garfield | cartoon, comic
gramophone | gramophone | Grammophon | gramophone
hawksbill | hawksbill | Karettschildkröte | tortue imbriquée | turtle
hedgehog | hedgehog | Igel | hérisson
ibis | ibis | Ibis | ibis
joshua_tree | joshua tree | Josuabaum | arbre de Josué | tree
ketch | ketch | Ketsch | ketch | sailing boat, sailing ship, yacht, boat
laptop | laptop | Laptop | ordinateur portable
lobster | lobster | Hummer | homard
mandolin | mandolin | Mandoline | mandoline
menorah | menorah | Menora | ménorah | candlestick
minaret | minaret | Minarett | minaret
octopus | octopus | Krake | pieuvre
pagoda | pagoda | Pagode | pagode
pigeon | pigeon | Taube | pigeon | dove
platypus | platypus | Schnabeltier | ornithorynque
revolver | revolver | Revolver | revolver | pistol
rooster | rooster | Hahn | coq | chicken
schooner | schooner | Schoner | goélette | sailing boat, sailing ship, ship, boat
scorpion | scorpion | Skorpion | scorpion
snoopy | snoopy | Snoopy | Snoopy | cartoon, comic
stapler | stapler | Tacker | agrafeuse
stegosaurus | stegosaurus | Stegosaurus | stégosaure | dinosaur
strawberry | strawberry | Erdbeere | fraise
tick | tick | Zecke | tique
umbrella | umbrella | Regenschirm | parapluie | parasol
water_lilly | water lily | Seerose | nénuphar
wild_cat | wild cat | Wildkatze | chat sauvage | big cat, bobcat, lynx, ocelot, leopard
wrench | wrench | Schraubenschlüssel | clé à molette | spanner
[corel1000]
africa | africa | Afrika | Afrique | people, portrait
beach | beach | Strand | plage | coast
buildings | buildings | Gebäude | bâtiments | ruin, temple, palace, monument, amphitheatre, cathedral, church
buses | buses | Busse | bus | coach
dinosaurs | dinosaurs | Dinosaurier | dinosaures
elephants | elephants | Elefanten | éléphants
flowers | flowers | Blumen | fleurs | rose, dahlia, chrysanthemum, tulip, lily
food | food | Essen | nourriture | meal, buffet
horses | horses | Pferde | chevaux | foal
mountains | mountains | Berge | montagnes | glacier
[pascal_sentences]
aeroplane | aeroplane | Flugzeug | avion | plane, airplane, jet, aircraft, airliner
bicycle | bicycle | Fahrrad | vélo | bike, cyclist
bird | bird | Vogel | oiseau | songbird, duck, goose
boat | boat | Boot | bateau | ship, sailboat, ferry
bottle | bottle | Flasche | bouteille | beer, wine, drink
bus | bus | Bus | bus | coach
car | car | Auto | voiture
cat | cat | Katze | chat | kitten
chair | chair | Stuhl | chaise | armchair
cow | cow | Kuh | vache | cattle
diningtable | dining table | Esstisch | table à manger | table, dining room
dog | dog | Hund | chien | puppy
horse | horse | Pferd | cheval | show jumping
motorbike | motorbike | Motorrad | moto | motorcycle, scooter
person | person | Person | personne | people, portrait
pottedplant | potted plant | Topfpflanze | plante en pot | plant, houseplant, flower
sheep | sheep | Schaf | mouton | lamb
sofa | sofa | Sofa | canapé | couch, living room
train | train | Zug | train | locomotive
tvmonitor | tv monitor | Fernseher | téléviseur | tv, television, monitor, computer
[sketches]
dog | dog | Hund | chien | puppy
elephant | elephant | Elefant | éléphant
giraffe | giraffe | Giraffe | girafe
guitar | guitar | Gitarre | guitare
horse | horse | Pferd | cheval | pony
house | house | Haus | maison
person | person | Person | personne | people
[textures]
banded | banded | gestreift | à bandes | stripe
blotchy | blotchy | fleckig | tacheté | stain, speckle
braided | braided | geflochten | tressé | braid, rope
bubbly | bubbly | blasig | plein de bulles | bubble, foam
bumpy | bumpy | höckerig | bosselé
chequered | chequered | kariert | à damier | check, tartan
cobwebbed | cobwebbed | voller Spinnweben | couvert de toiles d'araignée | spider web
cracked | cracked | rissig | craquelé | crack
crosshatched | crosshatched | kreuzschraffiert | hachuré | grid
crystalline | crystalline | kristallin | cristallin | crystal, mineral
[trash]
cardboard | cardboard | Pappe | carton
glass | glass | Glas | verre | jar
metal | metal | Metall | métal | can, foil
other trash | other trash | Restmüll | autres déchets | wrapper, litter
paper | paper | Papier | papier | newspaper, magazine
plastic | plastic | Plastik | plastique
[grocery]
apple | apple | Apfel | pomme
asparagus | asparagus | Spargel | asperges
aubergine | aubergine | Aubergine | aubergine
avocado | avocado | Avocado | avocat
banana | banana | Banane | banane
cabbage | cabbage | Kohl | chou
carrots | carrots | Karotten | carottes
cucumber | cucumber | Gurke | concombre
garlic | garlic | Knoblauch | ail
ginger | ginger | Ingwer | gingembre
juice | juice | Saft | jus
kiwi | kiwi | Kiwi | kiwi
leek | leek | Lauch | poireau
lemon | lemon | Zitrone | citron
lime | lime | Limette | citron vert
mango | mango | Mango | mangue
melon | melon | Melone | melon | watermelon
milk | milk | Milch | lait
mushroom | mushroom | Pilz | champignon
nectarine | nectarine | Nektarine | nectarine
oat milk | oat milk | Hafermilch | lait d'avoine | milk
oatghurt | oatghurt | Haferjoghurt | yaourt à l'avoine | yoghurt
onion | onion | Zwiebel | oignon
orange | orange | Orange | orange
papaya | papaya | Papaya | papaye
passion fruit | passion fruit | Maracuja | fruit de la passion
peach | peach | Pfirsich | pêche
pear | pear | Birne | poire
pepper | pepper | Paprika | poivron
pineapple | pineapple | Ananas | ananas
plum | plum | Pflaume | prune
pomegranate | pomegranate | Granatapfel | grenade
potato | potato | Kartoffel | pomme de terre
red beet | red beet | Rote Bete | betterave rouge | beetroot
red grapefruit | red grapefruit | rote Grapefruit | pamplemousse rouge | grapefruit
satsumas | satsumas | Satsumas | satsumas | mandarin
sour cream | sour cream | saure Sahne | crème aigre | cream
sour milk | sour milk | Sauermilch | lait fermenté | milk
soy milk | soy milk | Sojamilch | lait de soja | milk
soyghurt | soyghurt | Sojajoghurt | yaourt au soja | yoghurt
tomato | tomato | Tomate | tomate
yoghurt | yoghurt | Joghurt | yaourt
zucchini | zucchini | Zucchini | courgette | courgette
[coffee_leaves]
cercospora | cercospora | Cercospora | cercosporiose
healthy | healthy | gesund | sain
leaf miner | leaf miner | Minierfliege | mineuse
phoma | phoma | Phoma | phoma
rust | rust | Rost | rouille
[fruit_watercolours]
apple | apple | Apfel | pomme
avocado | avocado | Avocado | avocat
bramble berry | bramble berry | Brombeere | mûre | berry, blackberry, raspberry
cherry | cherry | Kirsche | cerise
citrus | citrus | Zitrusfrucht | agrume | orange, lemon, grapefruit
grape | grape | Traube | raisin
mango | mango | Mango | mangue
peach | peach | Pfirsich | pêche
pear | pear | Birne | poire
persimmon | persimmon | Kaki | kaki
plum | plum | Pflaume | prune
strawberry | strawberry | Erdbeere | fraise
"""
LANGUAGES = ("English", "German", "French")


@dataclass(frozen=True)
class ClassWords:
    queries: tuple[str, ...]  # in each of LANGUAGES
    names: tuple[str, ...]


def _parsed() -> dict[str, dict[str, ClassWords]]:
    found = {}
    for line in _TABLE.strip().splitlines():
        if line.startswith("["):
            classes = found[line.strip("[]")] = {}
        else:
            label, english, german, french, *others = line.split(" | ")
            names = others[0].split(", ") if others else []
            classes[label] = ClassWords((english, german, french), (english, *names))
    return found


CLASSES = _parsed()
